"""Turns an expected failure into one message and an exit status."""

import sys

from adapters.errors import AdapterError, InfrastructureError
from lean_project.errors import BadInput, EnvironmentFailure
from lemma_store.database import StoreError
from lemma_store.journal import NoSuchRun
from swarm.cli.ink import say

BAD_INPUT = 2
ENVIRONMENT_FAILED = 3


def exit_status(error: BaseException) -> int | None:
    """Print the cause and give the status, or None when the error is a bug of ours."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, UnicodeEncodeError) and sys.getfilesystemencoding() != "utf-8":
        error = EnvironmentFailure(f"your locale cannot spell {error.object!a}; set LC_ALL=C.UTF-8")
    statuses: dict[type[Exception], int] = {
        BadInput: BAD_INPUT,
        NoSuchRun: BAD_INPUT,
        EnvironmentFailure: ENVIRONMENT_FAILED,
        AdapterError: BAD_INPUT,
        InfrastructureError: ENVIRONMENT_FAILED,
        StoreError: ENVIRONMENT_FAILED,
        OSError: ENVIRONMENT_FAILED,
    }
    for kind, status in statuses.items():
        if isinstance(error, kind):
            say(f"swarm: {error}")
            return status
    return None
