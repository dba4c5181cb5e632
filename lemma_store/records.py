"""What the library holds."""

from msgspec import Struct


class Use(Struct, frozen=True):
    """A helper lemma, under the name by which a script cites it."""

    name: str
    key: str


class Definition(Struct, frozen=True):
    """A constant from outside Lean's core: what it was called, and the digest of its content."""

    name: str
    digest: str


class Lemma(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A proof that Lean once accepted. It is only a candidate until Lean accepts it again."""

    key: str
    name: str
    statement: str  # closed
    script: str
    uses: tuple[Use, ...] = ()
    shape: str = ""  # like the key, but blind to what the definitions are called
    definitions: tuple[Definition, ...] = ()  # those that the statement names
    axioms: tuple[str, ...] = ()
    toolchain: str = ""
    origin: str = ""


class Refutation(Struct, frozen=True):
    key: str
    counterexample: str
    script: str  # proves the negation


class Failure(Struct, frozen=True):
    """A search that found nothing. `searcher` is a digest of all that decides a search, other than its time."""

    key: str
    searcher: str
    seconds: float
