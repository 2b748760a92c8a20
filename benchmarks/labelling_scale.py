"""How `label` answers with a large pile, while it is still reading and afterwards.

python -m benchmarks.labelling_scale DATA/avocados/train --fruit 10000

The pile is those photos, shifted and relit until there are enough. It needs the `test` extra and Chromium.
"""

import json
import statistics
import time
from collections import defaultdict
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import Request, urlopen

import click
import cv2
import numpy as np
import psutil

from edge.progress import progress
from edge.vision.photos import list_photos
from tests.export.page.desk import LAPTOP, Desk, labelling

PAUSE_S = 0.3  # between a person's actions
ROUNDS_WHEN_READ = 20


def fill(pile: Path, photos: list[Path], count: int) -> dict[str, str]:
    pile.mkdir()
    rng, truth = np.random.default_rng(0), {}
    for number, photo in progress(zip(range(count), cycle(photos), strict=False), "Making the pile", count):
        left, top = rng.integers(0, 12, 2)
        varied = cv2.convertScaleAbs(cv2.imread(str(photo))[top:, left:], alpha=rng.uniform(0.9, 1.05))
        cv2.imwrite(str(pile / f"{number}.jpg"), varied)
        truth[f"{number}.jpg"] = photo.parent.name
    return truth


class Timed:
    def __init__(self, address: str, truth: dict[str, str]) -> None:
        self.address, self.truth, self.ms = address, truth, defaultdict(list)

    def ask(self, what: str, body: object = None) -> Any:
        start = time.perf_counter()
        with urlopen(Request(f"{self.address}api/{what}", body and json.dumps(body).encode())) as answer:
            given = json.load(answer)
        self.ms[f"{'do' if body else 'show'} {what}"].append(1000 * (time.perf_counter() - start))
        time.sleep(PAUSE_S)
        return given

    def label(self, fruit: list[dict[str, Any]]) -> None:
        self.ask("labels", {"labels": {each["id"]: self.truth[each["name"]] for each in fruit}})

    def round(self) -> None:
        fruit = self.ask("proposals")["fruit"] or self.ask("stages")["fruit"]
        self.label(fruit[:1])
        self.ask("remove", {"fruit": [fruit[1]["id"]]})
        self.ask("undo", [0])
        self.label(fruit[1:])
        for screen in ("groups", "stages", "labels"):
            self.ask(screen)

    def report(self, when: str) -> None:
        click.echo(f"{when}, in ms (median, 95th percentile, worst):")
        for what, ms in sorted(self.ms.items()):
            click.echo(
                f"  {what:16} {statistics.median(ms):4.0f} {np.quantile(ms, 0.95):4.0f} {max(ms):4.0f}"
            )
        self.ms.clear()


@click.command(help=__doc__)
@click.argument("photos", type=click.Path(exists=True, path_type=Path))
@click.option("--fruit", default=10_000)
def main(photos: Path, fruit: int) -> None:
    with TemporaryDirectory() as scratch:
        pile, desk = Path(scratch, "pile"), Desk(scratch, *LAPTOP)
        truth = fill(pile, list_photos(photos), fruit)
        try:
            for run in ("New", "Reopened"):
                start = time.monotonic()
                with labelling(pile, "-o", Path(scratch, "labels")) as page:
                    desk.browser.get(page.address)
                    desk.find(".tile")
                    process, timed = psutil.Process(page.pid), Timed(page.address, truth)
                    cpu_s, seconds = sum(process.cpu_times()[:2]), time.monotonic() - start
                    click.echo(f"{run}: the first screen after {seconds:.1f} s, and {cpu_s:.1f} s of CPU")
                    if run == "New":
                        while timed.ask("status")["reading"]:
                            timed.round()
                        timed.report(f"While reading, for {time.monotonic() - start:.0f} s")
                        for _ in range(ROUNDS_WHEN_READ):
                            timed.round()
                        status = timed.ask("status")
                        timed.report(f"With {status['fruit']} fruit, {status['unlabelled']} unlabelled")
                    peak_kb = Path(f"/proc/{page.pid}/status").read_text().split("VmHWM:")[1].split()[0]
                    click.echo(f"Memory at its peak: {int(peak_kb) / 1000:.0f} MB")
        finally:
            desk.browser.quit()


if __name__ == "__main__":
    main()
