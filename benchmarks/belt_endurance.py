"""Whether a station's memory stays flat over a million fruit, run faster than real time."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
import psutil
from belt_trial import workshop

from edge.fruit import Frame
from edge.hardware.clock import Clock
from edge.model.grader import Grader
from edge.records.database import connect
from edge.simulation.belt import DrawnBelt
from edge.simulation.station import run_stepped, station_text
from edge.station.config import read_station

LOOP_PX, PICTURE_PX, STEP_PX, FRUIT_ON_LOOP = 3200, 160, 64, 840
BELT = DrawnBelt(FRUIT_ON_LOOP, 640, 30, lanes=4, diameters_mm=(16, 20), mm_per_px=2, fps=5, first_at=0.49)


@click.command(help=__doc__)
@click.argument("model", type=click.Path(exists=True, path_type=Path))
@click.option("--fruit", default=1_000_000, show_default=True)
@click.option("--look-every", default=1, show_default=True, help="Run the model on one fruit in so many.")
def main(model: Path, fruit: int, look_every: int) -> None:
    look, turns, views = Grader.look, count(), []

    def look_now_and_then(*arguments: object) -> object:
        if next(turns) % look_every == 0:
            views[:] = [look(*arguments)]
        return views[0]

    with workshop(model) as station_file, patch.object(Grader, "look", look_now_and_then):
        text = station_text(BELT, (500, 560, 620), 10).replace("[belt]\n", "[belt]\nviews = 1\n")
        text = text.replace('["unripe"]', '["unripe", "unsure", "unknown"]')
        station_file.write_text(f"{text}\n[crops]\nbudget_mb = 0\n")
        station, start = read_station(station_file), time.monotonic()
        run_stepped(station, lambda clock: endless_belt(clock, fruit))
        with closing(connect(station.records)) as records:
            outcomes = dict(records.execute("SELECT outcome, count(*) FROM fruit GROUP BY outcome"))
    click.echo(f"recorded {sum(outcomes.values()):,} in {time.monotonic() - start:.0f} s: {outcomes}")


def endless_belt(clock: Clock, fruit: int) -> Iterator[Frame]:
    """One loop of belt, drawn once, goes round and round."""
    loop = replace(BELT, size_px=(LOOP_PX, 64)).picture(0)
    frames = round(fruit / FRUIT_ON_LOOP * LOOP_PX / STEP_PX)
    for index in range(frames + 1):
        if index and index % (frames // 10) == 0:
            megabytes = psutil.Process().memory_info().rss / 1e6
            click.echo(
                f"{index / frames * fruit:9,.0f} fruit, {clock.now() / 3600:.1f} h: {megabytes:.1f} MB"
            )
        clock.sleep_until(index / BELT.fps)
        yield Frame(loop.take(np.arange(PICTURE_PX) - index * STEP_PX, axis=1, mode="wrap"), index / BELT.fps)


if __name__ == "__main__":
    main()
