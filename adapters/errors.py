"""The failures that are expected here. Each carries one message that names the cause."""


class AdapterError(Exception):
    """An adapter, a task set or a setting is not as it must be."""


class InfrastructureError(Exception):
    """Work failed for a reason that says nothing of the adapter. It is tried again, never scored."""
