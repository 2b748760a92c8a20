"""Giving a handheld station's result on its lamps, buzzer and display."""

from collections import Counter
from collections.abc import Sequence

from edge.fruit import Fruit
from edge.hardware.messages import Switch
from edge.hardware.outputs import Outputs
from edge.station.config import Station

BEEP_S, LONG_BEEP_S = 0.08, 0.8
BEEPS = {"unsure": 2, "unknown": 3, "blemished": 4}  # and one for any class


def in_words(fruits: Sequence[Fruit]) -> tuple[str, list[str]]:
    """A headline and its details."""
    if not fruits:
        return "no fruit", []
    if len(fruits) > 1:
        counts = Counter(fruit.grade for fruit in fruits).most_common()
        return f"{len(fruits)} fruit", [f"{count} {grade}" for grade, count in counts]
    fruit = fruits[0]
    if fruit.advice:
        return fruit.grade, [fruit.advice]
    if fruit.status == "blemished":
        return "blemished", [fruit.label, f"{fruit.blemish_percent:.0f}% of skin"]
    if fruit.status == "unknown":
        return "unknown", ["like nothing taught"]
    size = [f"{fruit.diameter_mm:.0f} mm"] if fruit.diameter_mm else []
    if fruit.status == "unsure":
        return "unsure", [f"{fruit.label}? {fruit.confidence:.0%}", *size]
    if fruit.value is not None and not fruit.probabilities:
        return f"{fruit.value:.4g}", [fruit.label, *size]
    return fruit.grade, [f"{fruit.confidence:.0%} sure", *size]


class Indicators:
    def __init__(self, station: Station, outputs: Outputs) -> None:
        self._station, self._outputs = station, outputs
        self._screen = None
        if station.display:
            from edge.hardware.display import Screen  # with it comes Pillow, which a belt can do without

            self._screen = Screen(station.display, station.simulated, station.records)

    def clear(self) -> None:
        """Before a picture is taken, so that no lamp tints it and no old result is taken for the new."""
        self._light(set())

    def result(self, fruits: Sequence[Fruit]) -> None:
        self._light({fruit.routed_as for fruit in fruits})
        if buzzer := self._station.buzzer:
            beeps = (
                buzzer.beeps.get(fruits[0].routed_as or "", BEEPS.get(fruits[0].status, 1))
                if fruits
                else None
            )
            sound = (
                Switch(buzzer.pin, 1, LONG_BEEP_S) if beeps is None else Switch(buzzer.pin, 1, BEEP_S, beeps)
            )
            if sound.times:
                self._outputs.send(sound)
        self.say(*in_words(fruits))

    def problem(self, words: str) -> None:
        if self._station.buzzer:
            self._outputs.send(Switch(self._station.buzzer.pin, 1, LONG_BEEP_S))
        self.say("no grade", [words])

    def say(self, headline: str, details: Sequence[str] = ()) -> None:
        if self._screen:
            self._screen.show(headline, details)

    def _light(self, grades: set[str | None]) -> None:
        for lamp in self._station.lamps:
            self._outputs.send(
                Switch(lamp.pin, bool(grades & set(lamp.shows)), self._station.handheld.show_s)
            )
