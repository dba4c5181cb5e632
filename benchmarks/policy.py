"""What training does for a small policy, on families of problems that it never saw.

python benchmarks/policy.py DIR [ARM...]     all arms by default; repeat the command to resume

It trains on examples/training and scores benchmarks/policy_problems, with the preset `small` and a harness of single
tactics. The gate is off, so that every arm is reported whatever it gained.
"""

import sys
import time
from pathlib import Path
from statistics import fmean

import anyio
import msgspec

from adapters import edits, paired
from adapters.adapter import Adapter
from adapters.budget import Budget
from adapters.ledger import Ledger
from adapters.policy.card import card_of, played_by
from adapters.policy.course import LOG, Log
from adapters.policy.methods import PolicyEvolver, load_policy_method, starting_card
from adapters.policy.school import School
from adapters.policy.turns import harness_calls
from adapters.policy.weights import Weights
from adapters.report import Settings
from adapters.rollouts import Runner
from adapters.splits import Splits
from adapters.trainer import Trainer
from swarm.find_adapter import find_adapter
from swarm.policy.arena import EPISODES_AT_ONCE, Arena
from swarm.training.invention import VOCABULARY, as_toml
from swarm.training.options import SubjectOptions
from swarm.training.proving import open_proving
from swarm.workers.steps import OF_THE_LAB

HERE = Path(__file__).resolve().parent
EXPERT_HEARTBEATS = 2000
RANDOM_EPISODES = 2  # of each task; a model plays one, and takes its likeliest actions
# An arm: the arm that it starts from, its method, and its settings over the preset.
TRAININGS = {
    "sft": (None, "evoharness", {"updates": "0"}),
    "grpo": ("sft", "evoharness", {}),
    "frozen": ("grpo", "harnessadapt", {"changes": "0"}),
    "evolving": ("grpo", "harnessadapt", {}),
}
ARMS = ["random", "untrained", *TRAININGS]
COMPARED = [("untrained", "grpo"), ("random", "grpo"), ("random", "sft"), ("sft", "grpo"), ("frozen", "evolving")]


def single_tactics():
    plain = [s for s in VOCABULARY.steps if not s.needs and s.each not in OF_THE_LAB and not s.name.startswith("with_")]
    skill = edits.skill("tactics", "Single tactics", "", as_toml(plain))
    return edits.apply(find_adapter("bare"), [edits.Edit("", skill)])


class Printer:
    def noted(self, history, note):
        self.said(f"{note.status} {history.versions[note.version - 1].title}: {note.evidence}")

    def said(self, text):
        print(f"[{time.process_time():4.0f} s of Python's CPU] {text}", flush=True)

    def spent(self, cost, seconds):
        pass


async def main(folder, arms):
    start, small = single_tactics(), {"preset": "small"}
    untrained = starting_card(load_policy_method("evoharness", small), start, small)
    school = School(untrained, Weights(folder), Weights(folder), 0)  # one model, and one cache, for all arms
    async with open_proving(SubjectOptions(EXPERT_HEARTBEATS), print) as proving:
        train = await proving.source(str(HERE.parent / "examples/training")).tasks()
        test = await proving.source(str(HERE / "policy_problems")).tasks()
        domain, results = Arena(proving, school, {}, anyio.Semaphore(1)).domain, {}
        runner = Runner(domain, Ledger(folder / "test.jsonl", Budget()), 0, EPISODES_AT_ONCE)
        for arm in arms:
            adapter = played_by(start, untrained, "random" if arm == "random" else "greedy")
            if arm in TRAININGS:
                parent, method, options = TRAININGS[arm]
                begun = Adapter.load(folder / parent) if parent else start
                school.card = card_of(begun) if parent else untrained
                school.weights, school.origin = Weights(folder / arm), Weights(folder / (parent or arm))
                evolver = PolicyEvolver(load_policy_method(method, small | options), school)
                settings = Settings(method, small | options, "none")
                trainer = Trainer(domain, proving.miner, EPISODES_AT_ONCE, watcher=Printer())
                adapter, _ = await trainer.train(begun, Splits(tuple(train), ()), settings, folder / arm, "", evolver)
            repeats = range(RANDOM_EPISODES if arm == "random" else 1)
            results[arm] = [await runner.run(adapter, test, repeat) for repeat in repeats]
            Printer().said(row(arm, results[arm]))
    report(folder, results)


def per_task(runs, measure):
    return [fmean(map(measure, rollouts)) for rollouts in zip(*runs, strict=True)]


def score(rollout):
    return rollout.score


def calls(rollout):
    return harness_calls(rollout.trace.turns)


def row(arm, runs):
    scores = per_task(runs, score)
    low, high = paired.share_interval(fmean(scores), len(scores))
    measures = (calls, lambda rollout: len(rollout.trace.turns), lambda rollout: rollout.cost.work)
    harness, actions, work = (fmean(per_task(runs, measure)) for measure in measures)
    return f"| {arm} | {fmean(scores):.0%} | {low:.0%} to {high:.0%} | {harness:.2f} | {actions:.1f} | {work:.0f} |"


def difference(before, after, measure, scale=1, digits=2):
    gains = [new - old for old, new in zip(per_task(before, measure), per_task(after, measure), strict=True)]
    mean, low, high = (f"{scale * value:+.{digits}f}" for value in (fmean(gains), *paired.interval(gains)))
    return f"{mean} ({low} to {high})", paired.p_value(gains)


def report(folder, results):
    print("\n| Policy | Solved | 95% interval | Harness calls | Actions | Heartbeats |\n|---|---|---|---|---|---|")
    print(*(row(arm, runs) for arm, runs in results.items()), sep="\n")
    print("\n| From, to | Points | p | Harness calls |\n|---|---|---|---|")
    for before, after in COMPARED:
        if before in results and after in results:
            points, p = difference(results[before], results[after], score, 100, 0)
            print(
                f"| {before}, {after} | {points} | {p:.2g} | {difference(results[before], results[after], calls)[0]} |"
            )
    for arm in TRAININGS:
        if arm in results and (folder / arm / LOG).exists():
            updates = msgspec.json.decode((folder / arm / LOG).read_bytes(), type=Log).updates
            for number, update in enumerate(updates, 1):
                figures = f"{update.solved:.0%} solved, {fmean(update.harness_calls):.2f} calls, {update.experience}"
                print(f"{arm}, update {number}: {figures}")
    print("\nTargets: twice the untrained; above random with p < 0.025; fewer calls by GRPO, with no less solved;")
    print("+10 points for the evolving harness")


if __name__ == "__main__":
    anyio.run(main, Path(sys.argv[1]), sys.argv[2:] or ARMS)
