"""How the time and memory of `ripeline train` grow from 1,000 drawn photos to 10,000.

Each set is trained again with --group, which compares no pictures, to show what grouping costs.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from edge.simulation.drawing import SKINS, draw_photos


def cost(photos: Path, *options: str) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "edge", "train", photos, *options, "-o", photos.with_name("model.onnx")]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit(1)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


@click.command()
@click.option("--recipe", default="default", show_default=True)
@click.option("--photos", "counts", multiple=True, default=[1000, 10_000], show_default=True)
def main(recipe: str, counts: tuple[int, ...]) -> None:
    click.echo("| photos | seconds | CPU seconds | peak MB | CPU seconds with --group |")
    for count in counts:
        with TemporaryDirectory() as scratch:
            photos = Path(scratch, "photos")
            draw_photos(photos, per_class=-(-count // len(SKINS)))
            figures = *cost(photos, "--recipe", recipe), cost(photos, "--recipe", recipe, "--group", ".+")[1]
            click.echo(f"| {count:,} | {' | '.join(f'{each:,.0f}' for each in figures)} |")


if __name__ == "__main__":
    main()
