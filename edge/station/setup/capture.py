"""Labelled training photos from a station's own camera."""

import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from itertools import count, islice
from pathlib import Path
from secrets import token_hex

import numpy as np

from edge.belt.photographs import photograph
from edge.errors import RipelineError
from edge.files import write_whole
from edge.hardware.cameras.recording import stills
from edge.hardware.messages import Press
from edge.hardware.outputs import Outputs
from edge.model.grader import Grader
from edge.progress import console
from edge.station.calibration import Correction, read_calibration
from edge.station.config import Station
from edge.station.eye import Eye
from edge.station.setup.hands_on import corrected_frames, eye_of, pins_of
from edge.vision.encoding import as_jpeg
from edge.vision.finder import Finder
from edge.vision.photos import is_clutter
from edge.vision.quality import advice


def capture(station: Station, label: str, photos: Path, views: int, most_fruit: int | None = None) -> int:
    """Returns how many fruit were photographed.

    Each name tells `train` which fruit a photo shows, and whether its colours were corrected.
    """
    if any(not part or is_clutter(part) or "\\" in part for part in label.split("/")):
        raise RipelineError(f'"{label}" cannot name a folder; give the class a plain name, such as ripe')
    calibration = read_calibration(station)
    correction = Correction(station, calibration, colour=True)
    sitting = f"{time.strftime('%Y%m%d-%H%M%S')}-{token_hex(2)}"  # a board's date may repeat
    mark = "_calibrated" if correction.colour else ""

    fruit = 0
    subjects: Iterator[Iterable[np.ndarray]]
    with (
        pins_of(station) as outputs,
        eye_of(station, outputs, calibration) as eye,
        console.status("Waiting for fruit") if station.belt else nullcontext() as line,
        suppress(KeyboardInterrupt),
    ):
        if station.belt:
            console.print(f"Run only {label} fruit under the camera. Ctrl-C ends.")
            frames = corrected_frames(eye, correction)
            subjects = photograph(frames, calibration.belt(station), views, _taught_finder(station))
        else:
            subjects = _in_the_hand(station, outputs, eye, correction, views)
        for number, pictures in enumerate(islice(subjects, most_fruit), 1):
            for view, rgb in enumerate(pictures, 1):
                _save(rgb, photos / label / f"{sitting}_fruit{number}_view{view}{mark}.jpg")
                fruit = number
            if line:
                line.update(f"{fruit} fruit photographed")
    return fruit


def _taught_finder(station: Station) -> Finder | None:
    """A first model is trained from these photos, so there may be none yet."""
    finder = Grader(station.model).finder if station.model.is_file() else None
    return finder if finder and finder.taught else None


def _in_the_hand(
    station: Station, outputs: Outputs, eye: Eye, correction: Correction, views: int
) -> Iterator[Iterator[np.ndarray]]:
    assert station.camera is not None
    presses = count() if station.is_live else iter(range(sum(1 for _ in stills(station.camera))))
    ended = False

    def views_of(fruit: int) -> Iterator[np.ndarray]:
        nonlocal ended
        for view in range(1, views + 1):
            asked = f"Fruit {fruit}, view {view} of {views}"
            if next(presses, None) is None or (station.is_live and not _pressed(station, outputs, asked)):
                ended = True
                return
            rgb = correction(eye.shot().rgb)
            if spoilt := advice(rgb):
                console.print(f"Kept, but it looks {spoilt}")
            yield rgb

    for fruit in count(1):
        yield views_of(fruit)
        if ended:
            return


def _pressed(station: Station, outputs: Outputs, asked: str) -> bool:
    """False when the operator has finished."""
    if station.button is None:
        try:
            console.input(f"{asked}: press Enter, or Ctrl-C to end ", markup=False)
        except EOFError:
            return False
        return True
    console.print(f"{asked}: press the button, or hold it to end")
    while not (presses := [report for report in outputs.reports(1) if isinstance(report, Press)]):
        pass
    return not presses[0].long


def _save(rgb: np.ndarray, path: Path) -> None:
    jpeg = as_jpeg(rgb)
    write_whole(path, jpeg)
