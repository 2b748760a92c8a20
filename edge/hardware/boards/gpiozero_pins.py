"""Pins through gpiozero, which a Pi and the simulated board share."""

from collections.abc import Callable
from functools import partial

from gpiozero import Factory


class GpiozeroPins:
    """Uses gpiozero's pins and not its devices, which turn their pins into floating inputs at exit."""

    def __init__(self, factory: Factory) -> None:
        self._factory = factory
        self._watchers: list[Callable[[float, int], None]] = []  # gpiozero holds them only weakly

    def output(self, pin: int, high: bool) -> Callable[[bool], None]:
        line = self._factory.pin(pin)
        line.output_with_state(high)
        return partial(setattr, line, "state")

    def input(self, pin: int, rests_high: bool = True) -> Callable[[], bool]:
        line = self._factory.pin(pin)
        line.input_with_pull("up")
        return lambda: bool(line.state)

    def watch(self, pin: int, on_edge: Callable[[bool], None]) -> None:
        self._watchers.append(lambda _ticks, level: on_edge(bool(level)))
        self._factory.pin(pin).when_changed = self._watchers[-1]
