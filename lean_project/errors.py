"""The two ways a command can fail. Each message names the cause and is shown to the user as it is."""


class BadInput(Exception):
    """The user's file or arguments are at fault."""


class EnvironmentFailure(Exception):
    """Lean, Lake or the machine is at fault."""
