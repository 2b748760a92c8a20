"""A commented station file for a model."""

import os
from collections.abc import Sequence
from pathlib import Path

import tomli_w

from edge.errors import FileError, RipelineError, suggest
from edge.files import write_whole
from edge.fruit import DOUBTS
from edge.hardware.cameras.settings import CameraSettings
from edge.model.card import Card
from edge.model.file import open_model
from edge.station.config import grades_of

# These wake up pulled low, and are none of the pins that PWM, I2C or the serial port need.
OUTPUT_PINS = (17, 27, 22, 23, 24, 25)


def write_station_file(
    path: Path, model: Path, mode: str, camera: str, good: Sequence[str] = (), active: str | None = None
) -> bool:
    """Returns whether the file is for a simulated board, as it is until the gates' polarity is stated."""
    if path.exists():
        raise FileError(path, "it exists already; give -o another name")
    card = open_model(model).card
    grades = grades_of(card)
    for name in (name for name in good if name not in grades):
        raise FileError(model, f'it does not know "{name}"; {suggest(name, grades)}')
    if len(good) > len(OUTPUT_PINS):
        raise RipelineError(f"give --good up to {len(OUTPUT_PINS)} times, and add more to the file by hand")

    is_live = CameraSettings(source=camera).is_live
    simulated = not is_live or (mode == "belt" and active is None)
    chosen = (list(dict.fromkeys(good)) or grades)[: len(OUTPUT_PINS)]
    text = _COMMON.format(
        mode=mode,
        board="" if simulated else "# ",
        model=_quoted(_relative(model, path)),
        source=_quoted(camera if is_live else _relative(Path(camera), path)),
        fps=60 if mode == "belt" else 30,
        grades=", ".join(map(_quoted, grades)),
    )
    text += _belt(chosen, active or "high") if mode == "belt" else _handheld(card, chosen, is_live)
    unknown = 1.0 if card.thresholds.unknown is None else card.thresholds.unknown
    blemished = "# blemished = 1          # lower is stricter\n" * card.finds_blemishes
    text += _OPTIONAL.format(unsure=card.thresholds.unsure, unknown=unknown, blemished=blemished)
    write_whole(path, text.encode())
    return simulated


def _belt(grades: Sequence[str], active: str) -> str:
    gates = (
        (_NEXT_GATE if index else _FIRST_GATE).format(
            pin=pin, active=active, grade=_quoted(grade), mm=400 + 150 * index
        )
        for index, (grade, pin) in enumerate(zip(grades, OUTPUT_PINS, strict=False))
    )
    return _BELT + "".join(gates) + _BELT_EXTRAS


def _handheld(card: Card, grades: Sequence[str], is_live: bool) -> str:
    lamps = [
        *zip(OUTPUT_PINS, map(_quoted, grades), strict=False),
        (16, ", ".join(_quoted(doubt) for doubt in DOUBTS if doubt not in card.classes)),
    ]
    return (
        _HANDHELD.format(button="" if is_live else "# ")
        + "".join(f"\n[[lamps]]\npin = {pin}\nshows = [{shows}]\n" for pin, shows in lamps if shows)
        + "".join(_SENSOR.format(name=_quoted(name), channel=n) for n, name in enumerate(card.sensors))
    )


def _relative(target: Path, station_file: Path) -> str:
    if target.is_absolute() and not target.is_relative_to(station_file.parent.absolute()):
        return target.as_posix()
    return Path(os.path.relpath(target.absolute(), station_file.parent.resolve())).as_posix()


def _quoted(text: str) -> str:
    return tomli_w.dumps({"text": text}).removeprefix("text = ").removesuffix("\n")


_COMMON = """\
# A Ripeline station. Check it with `ripeline doctor`. Paths are relative to this file.
# Pins are BCM numbers; on a Jetson, the same positions on the header.
# Its grades: {grades}, "unsure", "unknown"

mode = "{mode}"
{board}board = "simulated"      # left out: the real pins of the board that this runs on
model = {model}
records = "records"

[camera]
source = {source}      # "picamera", "usb", "csi", a device, a video, or a folder of photos
width = 640
height = 480
fps = {fps}

[[lights]]
pin = 18
# brightness = 0.6       # below 1, it needs hardware PWM
"""

_BELT = """
[belt]
direction = "right"      # in the picture; or "left", "up", "down"
mm_per_px = 0            # no gate fires until you give it, or `ripeline calibrate --length-mm` measures it
speed_mm_s = 500         # a first guess; the station measures it
tolerance_mm = 10        # any later than this, a gate does not fire

# Gates eject the fruit that you want. All else rides off the end: unsure, unknown, missed and late
# fruit, and everything during a fault. So a fault never packs ungraded fruit.
"""

_FIRST_GATE = """
[[gates]]
pin = {pin}
active = "{active}"          # the level that energises it. Check this: a wrong one holds the coil on
takes = [{grade}]
distance_mm = {mm}        # from the middle of the picture; measure it
lead_ms = 0              # how much earlier to switch, for a slow actuator
pulse_ms = 40
# min_mm = 60            # with max_mm, the sizes that it takes
# limits.red_percent = {{ min = 50 }}   # and so for any other measure
"""

_NEXT_GATE = """
[[gates]]
pin = {pin}
active = "{active}"
takes = [{grade}]
distance_mm = {mm}
lead_ms = 0
pulse_ms = 40
"""

_BELT_EXTRAS = """
# [running]              # on while the station is sorting, for a beacon or an interlock
# pin = 26
# active = "high"

# [stop]                 # normally closed. It does not replace a hard-wired emergency stop
# pin = 5
# reset_pin = 6

# [encoder]              # left out: the belt's travel is measured from the picture
# pin = 20
# pin_b = 21
# mm_per_pulse = 10
"""

_HANDHELD = """
[handheld]
hood = false             # true: the light never changes, so the camera is locked and can be calibrated
settle_ms = 200          # from the light coming on to the picture
show_s = 3               # how long a lamp stays lit

{button}[button]                 # with a recording and no button or page, each picture is graded in turn
{button}pin = 5                  # held for four seconds, it shuts the board down

# [buzzer]               # one beep for a grade, two for unsure, three for unknown, four for blemished
# pin = 26

# [display]              # a 128 x 64 OLED on I2C
# driver = "ssd1306"
"""

_SENSOR = """
[[sensors]]              # this model takes a reading with each photo
name = {name}
file = "/sys/bus/iio/devices/iio:device0/in_voltage{channel}_raw"
scale = 1
"""

_OPTIONAL = """
# [thresholds]           # these are the model's own
# unsure = {unsure:.3g}
# unknown = {unknown:.4g}
{blemished}
# [page]                 # for a phone; `ripeline pin` shows its PIN
# host = "127.0.0.1"
# port = 8080
"""
