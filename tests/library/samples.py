"""A theorem whose proof needs a helper, and the means to prove it with no search."""

DEFINITIONS = """\
namespace First

inductive Chain (α : Type) where
  | nil
  | link (head : α) (tail : Chain α)

def join : Chain α → Chain α → Chain α
  | .nil, ys => ys
  | .link x xs, ys => .link x (join xs ys)

def Chain.size : Chain α → Nat
  | .nil => 0
  | .link _ xs => xs.size + 1

def mirror : Chain α → Chain α
  | .nil => .nil
  | .link x xs => join (mirror xs) (.link x .nil)

"""
THEOREM = "theorem size_mirror (xs : Chain α) : (mirror xs).size = xs.size := by sorry\n"
HELPER = "{α : Type} (xs ys : Chain α) : (join xs ys).size = xs.size + ys.size"
HELPER_PROOF = (
    "induction xs with\n| nil => simp [join, Chain.size]\n| link x xs ih => simp [join, Chain.size, ih]; omega"
)
PROOF = "induction xs\ncase nil => rfl\ncase link x xs ih => simp [mirror, size_join, Chain.size, ih]"


async def stock(open_board):
    async with open_board(DEFINITIONS + THEOREM) as (board, hole):
        helper = await board.propose(HELPER, near=hole, name="size_join", by="test")
        await board.attempt(helper, HELPER_PROOF, by="test")
        await board.attempt(hole, PROOF, by="test", lemmas=[helper])
        assert hole.state == "proved"
    return hole.key, helper.key


def renamed(text):
    for old, new in {"First": "Second", "Chain": "Rope", "link": "knot", "join": "tie", "size": "len"}.items():
        text = text.replace(old, new)
    return text
