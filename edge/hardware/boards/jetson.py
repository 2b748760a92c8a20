"""A Jetson's pins, through Jetson.GPIO. It has no pull-ups to switch on, so inputs need resistors."""

from collections.abc import Callable
from functools import partial
from typing import Any

from edge.errors import RipelineError


class JetsonBoard:
    def __init__(self) -> None:
        try:
            from Jetson import GPIO
        except ImportError as error:
            raise RipelineError("Jetson.GPIO is missing; run: pip install Jetson.GPIO") from error
        GPIO.setmode(GPIO.BCM)
        self._gpio = GPIO
        self._channels: list[Any] = []  # each stops when it is collected
        self._watched: list[int] = []

    def output(self, pin: int, high: bool) -> Callable[[bool], None]:
        self._gpio.setup(pin, self._gpio.OUT, initial=int(high))
        return partial(self._gpio.output, pin)

    def pwm(self, pin: int, hz: float, duty: float) -> Callable[[float], None]:
        channel = self._gpio.PWM(pin, hz)
        channel.start(100 * duty)
        self._channels.append(channel)
        return lambda share: channel.ChangeDutyCycle(100 * share)

    def input(self, pin: int, rests_high: bool = True) -> Callable[[], bool]:
        self._gpio.setup(pin, self._gpio.IN)
        return lambda: bool(self._gpio.input(pin))

    def watch(self, pin: int, on_edge: Callable[[bool], None]) -> None:
        self._gpio.add_event_detect(pin, self._gpio.BOTH, lambda _: on_edge(bool(self._gpio.input(pin))))
        self._watched.append(pin)

    def close(self) -> None:
        """No `cleanup`: the kernel takes the pins back at exit, and until then they stay driven."""
        for pin in self._watched:
            self._gpio.remove_event_detect(pin)
