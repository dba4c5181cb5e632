"""What the library holds. Each record is also one line of an export, tagged with its type."""

from hashlib import sha256

import msgspec
from msgspec import Struct


class Use(Struct, frozen=True):
    """A helper lemma, under the name by which a script cites it."""

    name: str
    key: str


class Definition(Struct, frozen=True):
    """A constant from outside Lean's core: what it was called, and the digest of its content."""

    name: str
    digest: str


class Tagged(Struct, frozen=True, tag=str.lower, omit_defaults=True):
    pass


class Lemma(Tagged, frozen=True, kw_only=True):
    """A proof that Lean once accepted. It is only a candidate until Lean accepts it again."""

    key: str
    name: str
    statement: str  # what follows the name in `theorem`
    script: str
    locals: tuple[str, ...] = ()  # the variables and hypotheses that the script starts with
    uses: tuple[Use, ...] = ()
    helper_definitions: tuple[tuple[str, str], ...] = ()  # names and Lean text of those that its file did not have
    shape: str = ""  # like the key, but blind to what the definitions are called
    definitions: tuple[Definition, ...] = ()  # those in the statement
    spellings: tuple[Definition, ...] = ()  # as the statement and the script write them
    topics: tuple[str, ...] = ()  # what it is about: digests of definitions, or else names from Lean's core
    joints: tuple[int, ...] = ()  # what an instance of its conclusion contains: see Swarm/Likeness.lean
    triggers: tuple[int, ...] = ()  # and what a goal must, for a tactic to use it
    outline: str = ""  # like the key, but blind to what its names mean and to its `types`
    types: tuple[str, ...] = ()
    use: str = "rewrite"  # how tactics should take it
    axioms: tuple[str, ...] = ()
    toolchain: str = ""
    origin: str = ""
    context: str = ""  # the digest of the `Context` that it was proved in
    offset: int = 0  # of its place there, in bytes


class Context(Tagged, frozen=True):
    """A file as it was when lemmas were proved in it. An export to Lean takes their definitions from here."""

    path: str
    text: str

    @property
    def digest(self) -> str:
        return sha256(msgspec.json.encode(self)).hexdigest()


class Refutation(Tagged, frozen=True):
    key: str
    counterexample: str
    script: str  # proves the negation


class Failure(Tagged, frozen=True):
    """A search that found nothing. `searcher` is a digest of all that decides a search, other than its time."""

    key: str
    searcher: str
    seconds: float


class Example(Tagged, frozen=True):
    """The features of a goal and the premises that its proof used, from which the premise ranking learns."""

    key: str
    features: tuple[int, ...]
    premises: tuple[str, ...]
