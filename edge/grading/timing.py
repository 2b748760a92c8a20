"""Where the time goes when this machine grades a picture."""

import platform
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import click
import cv2
import numpy as np

from edge.errors import FileError
from edge.model.grader import Grader
from edge.simulation.drawing import SKINS, DrawnFruit
from edge.vision.crop import cut
from edge.vision.finder import Find
from edge.vision.photos import read_photo
from edge.vision.quality import advice

SECONDS_A_STAGE = 0.4


def milliseconds(work: Callable[[], object]) -> float:
    """The median over a short while, after a first call to warm up."""
    work()
    times: list[float] = []
    while sum(times) < SECONDS_A_STAGE or len(times) < 3:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times) * 1000


def time_model(model: Path, photo: Path | None, threads: int) -> dict[str, Any]:
    cv2.setNumThreads(threads)
    grader = Grader(model, threads)
    rule, sensors = grader.card.crop, dict.fromkeys(grader.card.sensors, 0.0)
    if not grader.card.takes_pictures:
        raise FileError(
            model, "it grades rows of a table, so there is no picture to time; give a photo model"
        )
    rgb = read_photo(photo).rgb if photo else _drawn()

    stages: dict[str, Callable[[], object]] = {"read": lambda: read_photo(photo)} if photo else {}
    if grader.card.detect or (rule and rule.masked):
        stages["find" if rule else "detect"] = lambda: grader.finder.find(rgb)
    if rule:
        find = (grader.finder.find(rgb) or [Find.whole(rgb)])[0]
        crop, readings = cut(rgb, find, rule), grader.readings(sensors)
        stages["crop"] = lambda: cut(rgb, find, rule)
        stages["check picture"] = lambda: advice(rgb, find)
        stages["model"] = lambda: grader.runtime.run(image=crop.rgb, mask=crop.mask, sensors=readings)
    return {
        "machine": platform.machine(),
        "provider": grader.runtime.provider,
        "threads": threads,
        "picture": rgb.shape[1::-1],
        "stages_ms": {name: milliseconds(work) for name, work in stages.items()},
        "grade_ms": milliseconds(lambda: grader.grade(rgb, sensors)),
    }


def print_timing(timing: dict[str, Any]) -> None:
    stages, (width, height) = timing["stages_ms"], timing["picture"]
    click.echo(
        f"{timing['machine']}, {timing['provider']}, {timing['threads']} thread(s), {width} x {height} px\n"
    )
    for name, ms in stages.items():
        click.echo(f"{name:<14}{ms:8.2f} ms  {'█' * max(1, round(40 * ms / max(stages.values())))}")
    click.echo(
        f"\nA picture is graded in {timing['grade_ms']:.2f} ms: {1000 / timing['grade_ms']:.0f} a second."
    )
    if "model" in stages:
        view_ms = stages["crop"] + stages["check picture"] + stages["model"]
        click.echo(
            f"On a belt, half a core gives {500 / view_ms:.0f} views a second; a fruit needs one at least."
        )


def _drawn() -> np.ndarray:
    rgb = np.full((480, 640, 3), 235, np.uint8)
    DrawnFruit.random(SKINS["ripe"], np.random.default_rng(0)).paint(rgb, 320, 240, 220)
    return rgb
