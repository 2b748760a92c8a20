"""Every fruit that a station grades leaves through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from edge.fruit import GradedFruit
from edge.records.recorder import Recorder


class Listener(Protocol):
    def graded(self, fruit_id: int, graded: GradedFruit) -> None:
        """Called from the frame loop, so it must not block. The fruit's row may not be on disk yet."""


@dataclass(frozen=True)
class Publisher:
    recorder: Recorder
    listeners: Sequence[Listener]

    def publish(self, graded: GradedFruit) -> int:
        """Returns the fruit's id."""
        fruit_id = self.recorder.add(graded)
        for listener in self.listeners:
            listener.graded(fruit_id, graded)
        return fruit_id
