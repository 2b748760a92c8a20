"""The station file."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import PrivateAttr, ValidationInfo, field_validator, model_validator

from edge.belt.settings import BeltSettings
from edge.errors import FileError, suggest
from edge.fruit import DOUBTS
from edge.hardware.cameras.settings import CameraSettings
from edge.hardware.settings import Gate, Light
from edge.settings import Settings, read_settings

if TYPE_CHECKING:
    from edge.model.card import Card

FORMAT_VERSION = 1


class Station(Settings):
    format: int = FORMAT_VERSION
    mode: Literal["belt"]
    board: Literal["simulated"] | None = None
    model: Path
    records: Path
    camera: CameraSettings
    belt: BeltSettings
    lights: list[Light] = []
    gates: list[Gate] = []
    _file: Path = PrivateAttr(Path("station.toml"))

    @property
    def file(self) -> Path:
        return self._file

    @property
    def outputs(self) -> list[Light | Gate]:
        return [*self.lights, *self.gates]

    @field_validator("format")
    @classmethod
    def _not_newer(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError(f"this Ripeline reads station files up to format {FORMAT_VERSION}; upgrade it")
        return version

    @field_validator("model", "records")
    @classmethod
    def _beside_the_file(cls, path: Path, info: ValidationInfo) -> Path:
        return (info.context or {}).get("folder", Path()) / path

    @model_validator(mode="after")
    def _one_job_per_pin(self) -> "Station":
        for pin, uses in Counter(output.pin for output in self.outputs).items():
            if uses > 1:
                raise ValueError(f"pin {pin} is used {uses} times; give each output its own")
        return self

    def check_fits(self, card: "Card") -> None:
        grades = [*card.classes, *DOUBTS]
        for gate in self.gates:
            for name in gate.takes:
                if name not in grades:
                    cause = (
                        f'the gate on pin {gate.pin} takes "{name}", which {self.model.name} does not know'
                    )
                    raise FileError(self.file, f"{cause}; {suggest(name, grades)}")


def read_station(path: Path) -> Station:
    station = read_settings(path, Station)
    station._file = path
    return station
