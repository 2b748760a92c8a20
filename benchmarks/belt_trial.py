"""Running `ripeline run` on a clip, and saying how it did. The belt benchmarks share this."""

import csv
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import psutil

from edge.records.database import connect
from edge.simulation.scoring import Due, Score, score
from edge.station.config import read_station

SAMPLE_S = 1.0


@dataclass(frozen=True)
class Trial:
    score: Score
    statuses: Counter[str]
    missed: int
    views: float
    core_share: float | None = None  # apart from decoding the video
    megabytes: float | None = None

    def __str__(self) -> str:
        on_time, fruit, stray, left_on = self.score
        lines = [
            f"{on_time}/{fruit} ({on_time / max(fruit, 1):.1%}) at the right gate on time, "
            f"{stray} stray pulses, {left_on} pins left on",
            f"recorded {self.statuses.total()}: {dict(self.statuses)}, {self.missed} missed, late or held, "
            f"{self.views:.1f} views each",
        ]
        if self.core_share is not None:
            lines.append(f"{self.core_share:.0%} of a core apart from decoding, peak {self.megabytes:.0f} MB")
        return "\n  ".join(lines)


@contextmanager
def workshop(model: Path) -> Iterator[Path]:
    """Where to write a station file, in a folder that holds the model and is removed afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(model, Path(folder, "model.onnx"))
        yield Path(folder, "station.toml")


def read_truth(path: Path) -> list[Due]:
    """A row a fruit, with the columns pin, seconds and tolerance_s."""
    with path.open(newline="") as file:
        rows = [(int(r["pin"]), float(r["seconds"]), float(r["tolerance_s"])) for r in csv.DictReader(file)]
    return [Due(pin, seconds - slack, seconds + slack) for pin, seconds, slack in rows]


def run_for_real(station_file: Path, dues: Sequence[Due]) -> Trial:
    """At the clip's own pace. The station, its output process and its page all count towards the cost."""
    command = [sys.executable, "-m", "edge", "run", station_file, "--pin-log", pin_log_of(station_file)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    shares, most_bytes, before = [], 0, (0.0, time.monotonic())
    while process.poll() is None:
        time.sleep(SAMPLE_S)
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            now = sum(sum(each.cpu_times()[:2]) for each in family), time.monotonic()
            most_bytes = max(most_bytes, sum(each.memory_info().rss for each in family))
            shares.append((now[0] - before[0]) / (now[1] - before[1]))
            before = now
    if process.returncode:
        sys.exit("The station failed.")
    # The median second is one with a full belt, not the start or the run-out.
    share = statistics.median(shares) - decoding_share(Path(read_station(station_file).camera.source))
    return judge(station_file, dues, share, most_bytes / 1e6)


def judge(station_file: Path, dues: Sequence[Due], *costs: float) -> Trial:
    station = read_station(station_file)
    with closing(connect(station.records)) as records:
        query = "SELECT status, outcome, views FROM fruit WHERE run = (SELECT max(id) FROM run)"
        statuses, outcomes, views = zip(*records.execute(query), strict=True)
    marks = score(dues, pin_log_of(station_file), [gate.pin for gate in station.gates])
    return Trial(marks, Counter(statuses), outcomes.count("missed"), statistics.mean(views), *costs)


def pin_log_of(station_file: Path) -> Path:
    return station_file.with_name("pins.csv")


def decoding_share(clip: Path) -> float:
    cv2.setNumThreads(1)
    video, start, frames = cv2.VideoCapture(str(clip)), time.process_time(), 0
    while (bgr := video.read()[1]) is not None:
        cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        frames += 1
    return (time.process_time() - start) / (frames / video.get(cv2.CAP_PROP_FPS))
