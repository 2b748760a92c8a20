"""How the time and memory of `ripeline train` grow from 1,000 drawn photos to 10,000."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from edge.simulation.drawing import SKINS, draw_photos


@click.command()
@click.option("--recipe", default="default", show_default=True)
@click.option("--photos", "counts", multiple=True, default=[1000, 10_000], show_default=True)
def main(recipe: str, counts: tuple[int, ...]) -> None:
    click.echo("| photos | seconds | CPU seconds | peak MB |")
    for count in counts:
        with TemporaryDirectory() as scratch:
            photos, model = Path(scratch, "photos"), Path(scratch, "model.onnx")
            draw_photos(photos, per_class=-(-count // len(SKINS)))
            start = time.perf_counter()
            command = [sys.executable, "-m", "edge", "train", photos, "--recipe", recipe, "-o", model]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            if status:
                raise SystemExit(1)
            seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
            click.echo(f"| {count:,} | {seconds:.0f} | {cpu:.0f} | {usage.ru_maxrss / 1024:.0f} |")


if __name__ == "__main__":
    main()
