"""The fixed things that agents are told. What can be learned is in the adapter."""

from importlib.resources import files

import msgspec


class Prompts(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    plain: str
    outside: str
    rest: str
    keep_going: str
    truncated: str
    summarise: str
    summary: str
    codex: str
    whole_proof: str
    whole_proof_retry: str
    no_code: str


PROMPTS = msgspec.toml.decode(files("swarm.agents").joinpath("prompts.toml").read_bytes(), type=Prompts)
