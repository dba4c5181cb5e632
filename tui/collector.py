"""Keeps the garbage collector's pauses away from key presses."""

import gc

from textual.message_pump import MessagePump

YOUNG_OBJECTS, USUAL_RATIO, PUT_OFF_RATIO = 2000, 10, 1000  # Even put off, a full collection comes within minutes.
QUIET_SECONDS = 3.0


class Collector:
    """Young collections stay small. A full one visits the whole graph, so it waits for the reader to pause."""

    def __init__(self, app: MessagePump) -> None:
        gc.freeze()  # The modules are never garbage.
        self._allow()
        self._quiet = app.set_interval(QUIET_SECONDS, self._allow)

    def hold_off(self) -> None:
        gc.set_threshold(YOUNG_OBJECTS, USUAL_RATIO, PUT_OFF_RATIO)
        self._quiet.reset()

    def _allow(self) -> None:
        gc.set_threshold(YOUNG_OBJECTS, USUAL_RATIO, USUAL_RATIO)
