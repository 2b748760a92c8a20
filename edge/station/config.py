"""The station file."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import Field, NonNegativeFloat, PrivateAttr, field_validator, model_validator

from edge.belt.settings import BeltSettings
from edge.errors import FileError, suggest
from edge.fruit import BLEMISHED, DOUBTS
from edge.hardware.boards.header import I2C_PINS, BoardKind, pwm_misfit, this_board
from edge.hardware.cameras.settings import CameraSettings
from edge.hardware.fields import FilePath
from edge.hardware.settings import Button, Buzzer, Display, Encoder, Gate, Lamp, Light, Running, Sensor, Stop
from edge.hardware.wiring import PinPlan, Wiring
from edge.lots.settings import LotSettings
from edge.measures import COLOURS, SIZES
from edge.page.link import Setup
from edge.page.settings import PageSettings
from edge.page.wording import read_wording
from edge.records.settings import CropSettings
from edge.settings import Settings, read_settings

if TYPE_CHECKING:
    from edge.model.card import Card

FORMAT_VERSION = 1

_ONLY_FOR = {
    "belt": ("belt", "gates", "encoder", "stop"),
    "handheld": ("handheld", "button", "lamps", "buzzer", "display", "sensors"),
}

_KEPT_WITH_RECORDS = (
    *(f"{name}.sqlite{ending}" for name in ("records", "lots") for ending in ("", "-wal", "-shm")),
    *("crops", "calibration.json", "clock.json", "pin.txt", "page.key", "station.lock", "stop.latched"),
)


class Handheld(Settings):
    hood: bool = False  # under a hood the light never changes, so the camera is locked
    settle_ms: float = Field(default=200, ge=0, le=5000)
    show_s: float = Field(default=3, gt=0, le=3600)
    rest_after_s: NonNegativeFloat = 10  # without a press, before the camera is switched off


class ThresholdOverrides(Settings):
    unsure: float | None = Field(default=None, ge=0, le=1)
    unknown: float | None = None
    blemished: float | None = Field(default=None, gt=0)


class Station(Settings):
    format: int = FORMAT_VERSION
    mode: Literal["belt", "handheld"]
    board: Literal["simulated"] | None = None
    model: FilePath
    records: FilePath
    camera: CameraSettings | None = None
    lights: list[Light] = []
    running: Running | None = None
    thresholds: ThresholdOverrides = ThresholdOverrides()
    crops: CropSettings = CropSettings()
    page: PageSettings | None = None
    lots: LotSettings = LotSettings()

    belt: BeltSettings | None = None
    gates: list[Gate] = []
    encoder: Encoder | None = None
    stop: Stop | None = None

    handheld: Handheld = Handheld()
    button: Button | None = None
    lamps: list[Lamp] = []
    buzzer: Buzzer | None = None
    display: Display | None = None
    sensors: list[Sensor] = []

    _file: Path = PrivateAttr(Path("station.toml"))

    @property
    def file(self) -> Path:
        return self._file

    @property
    def files(self) -> list[Path]:
        """All that it reads or keeps, which no output may overwrite. A pin log may lie beside the records."""
        named = [self.page.wording if self.page else None, self.display.font if self.display else None]
        named += [sensor.file for sensor in self.sensors]
        recording = [Path(self.camera.source)] if self.camera and not self.is_live else []
        kept = [self.records / name for name in _KEPT_WITH_RECORDS]
        return [self.file, self.model, *recording, *filter(None, named), *kept]

    @property
    def simulated(self) -> bool:
        return self.board == "simulated"

    @property
    def is_live(self) -> bool:
        return self.camera is not None and self.camera.is_live

    @property
    def steady_light(self) -> bool:
        return self.mode == "belt" or self.handheld.hood

    @property
    def wiring(self) -> Wiring:
        driven = [*self.gates, self.running, *self.lights, *self.lamps, self.buzzer]
        channels = (self.encoder.pin, self.encoder.pin_b) if self.encoder else ()
        return Wiring(
            outputs=tuple(each.output for each in driven if each),
            running=self.running.pin if self.running else None,
            button=self.button.pin if self.button else None,
            shutdown_s=self.button.shutdown_s if self.button else Wiring.shutdown_s,
            stop=self.stop.pin if self.stop else None,
            reset=self.stop.reset_pin if self.stop else None,
            encoder=tuple(pin for pin in channels if pin),
            mm_per_pulse=self.encoder.mm_per_pulse if self.encoder else 1,
        )

    def page_setup(self) -> Setup:
        return Setup(
            records=self.records.resolve(),
            title=self.page.title if self.page else "Ripeline",
            handheld=self.mode == "handheld",
            has_camera=self.camera is not None,
            rules=self.lots.model_dump(),
            wording=read_wording(self.page.wording if self.page else None),
        )

    def pin_plan(self, log: Path | None = None) -> PinPlan:
        return PinPlan(self.wiring, self.simulated, self.records, log)

    @field_validator("format")
    @classmethod
    def _not_newer(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError(f"this Ripeline reads station files up to format {FORMAT_VERSION}; upgrade it")
        return version

    @model_validator(mode="after")
    def _suits_its_mode(self) -> "Station":
        for mode, tables in _ONLY_FOR.items():
            for table in tables:
                if mode != self.mode and table in self.model_fields_set:
                    raise ValueError(f'[{table}] is for mode = "{mode}"; remove it, or change the mode')
        if self.camera is None and (self.mode == "belt" or self.page is None or self.button):
            raise ValueError("[camera] is missing; add it, with its source")
        if self.mode == "belt":
            if self.belt is None:
                raise ValueError("[belt] is missing; add it, with direction, mm_per_px and speed_mm_s")
            for gate in self.gates:
                if (gate.lane or 1) > self.belt.lanes:
                    raise ValueError(f"the gate on pin {gate.pin} is in lane {gate.lane}; raise [belt] lanes")
        elif self.is_live and not (self.button or self.page):
            raise ValueError("nothing could ask for a grade; add a [button] or a [page]")
        return self

    @model_validator(mode="after")
    def _one_job_per_pin(self) -> "Station":
        wiring = self.wiring
        uses = Counter([*(output.pin for output in wiring.outputs), *wiring.inputs])
        for pin, count in uses.items():
            if count > 1:
                raise ValueError(f"pin {pin} is used {count} times; give each job its own")
            if self.display and self.display.bus == 1 and pin in I2C_PINS:
                raise ValueError(f"pin {pin} carries the display's I2C bus; use another")
        return self

    def check_fits(self, card: "Card") -> None:
        """Refuse a model that this station's gates, lamps, sensors or lot limits do not suit."""
        grades = [*grades_of(card), *DOUBTS]
        naming = [
            *((f"the gate on pin {gate.pin} takes", gate.takes) for gate in self.gates),
            *((f"the lamp on pin {lamp.pin} shows", lamp.shows) for lamp in self.lamps),
            ("the buzzer beeps for", list(self.buzzer.beeps) if self.buzzer else []),
        ]
        for who, names in naming:
            for name in (name for name in names if name not in grades):
                cause = f'{who} "{name}", which {self.model.name} does not know'
                raise FileError(self.file, f"{cause}; {suggest(name, grades)}")
        limiting = [
            *((f"the gate on pin {gate.pin}", gate.limits) for gate in self.gates),
            *(("a lot limit", limit.limits) for limit in self.lots.limits),
        ]
        outlined = self.belt or card.detect or (card.crop and card.crop.masked)
        for who, limits in limiting:
            for name in limits.keys() - {*card.measures, *(SIZES + COLOURS if outlined else ())}:
                cause = f"{who} limits {name}, which {self.model.name} does not give"
                raise FileError(self.file, f"{cause}; remove the limit, or use another model")
        if not card.takes_pictures:
            raise FileError(self.file, f"{self.model.name} grades rows of a table; train one on photos")
        for name in set(card.sensors) - {sensor.name for sensor in self.sensors}:
            way_out = "add it to [[sensors]]" if self.mode == "handheld" else "on a belt, use one without"
            raise FileError(self.file, f'{self.model.name} needs a reading of "{name}"; {way_out}')
        if misfit := self.lots.misfit([*card.classes, *_faults_of(card)]):
            raise FileError(self.file, misfit)

    def check_this_board(self) -> None:
        if not self.simulated and (board := this_board()):
            self.check_board(board)

    def check_board(self, board: BoardKind) -> None:
        """Refuse a station that cannot work on this kind of board."""
        if self.camera and (self.camera.kind, board) in (("picamera", "jetson"), ("csi", "pi")):
            right = "csi" if board == "jetson" else "picamera"
            raise FileError(self.file, f'on a {board.title()}, a ribbon camera is source = "{right}"')
        if misfit := pwm_misfit([output.pin for output in self.wiring.outputs if output.pwm], board):
            raise FileError(self.file, misfit)


def grades_of(card: "Card") -> list[str]:
    """What a fruit that is in no doubt can be: a class or the quantity that is measured, or blemished."""
    return [*(card.classes or [card.target or ""]), *_faults_of(card)]


def _faults_of(card: "Card") -> list[str]:
    return [BLEMISHED] if card.finds_blemishes else []


def records_of(source: Path) -> Path:
    """The records folder of a station file, or a records folder itself."""
    return source if source.is_dir() else read_station(source).records


def read_station(path: Path) -> Station:
    station = read_settings(path, Station)
    station._file = path
    return station
