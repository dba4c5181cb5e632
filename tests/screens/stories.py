"""Journals written by script, so that a test knows what must be on the screen."""

import os
import time

from lemma_store import events as e
from lemma_store.journal import Journal

HOSTILE = '[bold red]x[/] [@click=app.quit]y[/] \x1b]0;owned\x07 <script>alert(1)</script> "q" \\ %%{init}%% `m` &lt;'


class Story:
    def __init__(self, folder, command="prove", paths=("Rev.lean",), live=False, max_cost=None):
        self.journal = Journal(folder / "20270101-120000-000abcd.db")
        self.time = time.time() if live else 1_798_804_800.0
        self.step = 0 if live else 0.25
        self.file = paths[0]
        self.nodes = self.routes = 0
        self.tell(e.RunStarted(command, list(paths), "{}", ".", os.getpid(), max_cost))

    def tell(self, *events):
        for event in events:
            self.time += self.step
            event.time = self.time
            self.journal.append(event)
        self.journal.flush()

    def node(self, claim, kind="case", name=""):
        self.nodes += 1
        goal = f"xs ys : List Nat\n⊢ {claim}"
        statement = f"∀ (xs ys : List Nat), {claim}"
        self.tell(e.NodeAdded(self.nodes, self.file, kind, f"key{self.nodes}", name, statement, goal, 12, "search-1"))
        return self.nodes

    def route(self, parent, tactic, *children):
        self.routes += 1
        self.tell(e.RouteAdded(self.routes, parent, list(children), tactic, "search-1"))
        return self.routes

    def close(self, node, tactic, origin=None):
        self.tell(e.Attempted(node, "search-2", "close", tactic, "closed", 0.02))
        self.tell(e.Proved(node, self.route(node, tactic), "search-2", tactic, origin))


def search(folder, **options):
    """`rev_rev` half done: a promising route among dead and idle ones, a shared lemma, and a model agent."""
    story = Story(folder, max_cost=2.0, **options)
    story.tell(e.FileOpened(story.file, "digest"), e.AgentStarted("search-1", "symbolic"))
    story.tell(e.AgentStarted("search-2", "symbolic"), e.AgentStarted("ada", "model", "prover", "small-model"))
    story.goal = story.node("rev (rev xs) = xs", "hole", "rev_rev")
    story.tell(e.Attempted(story.goal, "search-1", "close", "omega", "failed", 0.01, 9, "omega could not prove it"))
    story.wrong = story.node("rev xs = xs", "lemma")
    dead = story.route(story.goal, "simp [rev_id]", story.wrong)
    story.tell(e.Refuted(story.wrong, "search-1", "xs = [0, 1]"), e.RouteKilled(dead, "a child is false"))
    for number in range(6):
        story.route(story.goal, f"cases idle{number}", story.node(f"buried{number} xs = xs"))
    nil, story.cons = story.node("rev (rev []) = []"), story.node("rev (rev (x :: xs)) = x :: xs")
    story.best = story.route(story.goal, "induction xs", nil, story.cons)
    story.close(nil, "rfl")
    story.lemma = story.node("rev (xs ++ ys) = rev ys ++ rev xs", "lemma")
    story.citing = story.route(story.cons, "simp [rev, rev_append, ih]", story.lemma)
    story.other = story.node("(rev (xs ++ ys)).length = (ys ++ xs).length", "hole", "length_rev")
    story.route(story.other, "simp [rev_append]", story.lemma)
    story.tell(e.Claimed(story.lemma, "ada", "proving"), e.Said("plan", "ada", "I take the append lemma.", story.lemma))
    story.tell(e.Spent("ada", "small-model", 12_000, 4_000, 900, 0.42))
    return story


def finish(story):
    story.close(story.lemma, "induction xs <;> simp_all [rev]", origin="Lists.lean:40")
    story.tell(e.Proved(story.cons, story.citing, "search-1"), e.Proved(story.goal, story.best, "search-1"))
    proof = "induction xs with\n| nil => rfl\n| cons x xs ih => simp [rev, rev_append, ih]"
    story.tell(e.GoalFinished(story.file, story.goal, "rev_rev", 12, "proved", 9.0, proof))
    story.tell(e.GoalFinished(story.file, story.other, "length_rev", 15, "open", 9.0))
    story.tell(e.FileFinished(story.file, 9.5), e.RunFinished("finished"))
    return story


def bench(folder, **options):
    paths = [f"set/P{number}.lean" for number in range(8)]
    story = Story(folder, "bench", paths, **options)
    for number, story.file in enumerate(paths[:6]):
        story.tell(e.FileOpened(story.file, "digest"))
        goal = story.node(f"f {number} = {number}", "hole", f"p{number}")
        if proved := number % 3 != 2:
            story.close(goal, "simp")
        story.tell(e.GoalFinished(story.file, goal, f"p{number}", 1, "proved" if proved else "open", 1.0))
        story.tell(e.FileFinished(story.file, 1.0 + number))
    return story


def training(folder, **options):
    story = Story(folder, "train", **options)
    story.tell(e.VersionJudged("v1", None, True, [], 0.3, 0.2, 0.4, files={"SKILL.md": "rfl\n"}))
    for name, parent, text, score, reason in [
        ("v2", "v1", "rfl\nomega\n", 0.5, "4 gained, none lost"),
        ("v3", "v2", "omega\n", 0.45, "lost 2 goals"),
        ("v4", "v2", "rfl\nomega\ngrind\n", 0.7, "6 gained, none lost"),
    ]:
        story.tell(e.VersionProposed(name, parent, "mining", "changes the closers", files={"SKILL.md": text}))
        story.tell(e.VersionJudged(name, parent, name != "v3", [reason], score, score - 0.1, score + 0.1))
    story.tell(e.TrainingProgress(3, 10, "judging"))
    return story


def hostile(folder):
    """Markup, escape codes and HTML in every field that a file or a model can fill."""
    h = HOSTILE
    story = Story(folder, paths=(h,))
    story.tell(e.AgentStarted(h, h, h, h), e.Said(h, h, h), e.Notice(h), e.Spent(h, h, 1, 0, 1, None))
    goal, lemma, false = story.node(h, "hole", h), story.node(h, "lemma", h), story.node(h, "lemma", h)
    story.route(goal, h, lemma)
    story.tell(e.RouteKilled(story.route(goal, h, false), h), e.Refuted(false, h, h), e.Claimed(goal, h, h))
    story.tell(e.Attempted(goal, h, h, h, "failed", 0.1, 1, h), e.ToolCalled(h, h, goal, 0.1, h))
    story.close(lemma, h, origin=h)
    story.tell(e.VersionProposed(h, h, h, h, h), e.VersionJudged(h, h, False, [h], 0.5, 0.4, 0.6))
    return story
