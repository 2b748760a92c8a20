"""The Train button: `ripeline train` on the labels' folder, in a process of its own."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from edge.files import write_whole
from export.annotations.coco import FILE_NAME
from export.datasets.labelled import SCENES, is_outlined
from export.finders.recipe import recipes_named
from export.piles.chores import Step

LOOK_EVERY_S = 0.2


class Training:
    def __init__(self, folder: Path, recipe: str, weights: Path | None) -> None:
        self.model, self.report = folder / "model.onnx", folder / "model.html"
        self.state: Literal["idle", "asked", "running", "done", "failed"] = "idle"
        self._folder, self._log = folder.absolute(), folder / ".train.log"
        self._recipe, self._weights = recipe, weights

    def lines(self) -> list[str]:
        """What it has said so far."""
        said = self._log.read_bytes() if self.state not in ("idle", "asked") else b""
        return said.decode(errors="replace").splitlines()

    def stop(self) -> None:
        if self.state in ("asked", "running"):
            self.state = "idle"

    def run(self) -> Iterator[Step]:
        finder, model = self._finder_file(), self.model.absolute()
        to_teach = finder and not finder.exists()
        options = ["--recipe", self._recipe if to_teach else recipes_named(self._recipe)[0]]
        options += ["--finder", str(finder)] if finder and not to_teach else []
        options += ["--weights", str(self._weights)] if self._weights else []
        command = [sys.executable, "-m", "edge", "train", str(self._folder), "-o", str(model), *options]
        environment = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
        with (
            self._log.open("wb") as log,
            subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment
            ) as run,
        ):
            self.state = "running"
            try:
                while self.state == "running" and run.poll() is None:
                    yield Step("Training")
                    with suppress(subprocess.TimeoutExpired):
                        run.wait(LOOK_EVERY_S)
            finally:
                run.kill()
        if run.returncode == 0 and finder and to_teach:
            write_whole(finder, self.model.read_bytes())
        if self.state == "running":
            self.state = "failed" if run.returncode else "done"

    def _finder_file(self) -> Path | None:
        """A finder takes minutes to teach, so it is kept for as long as the outlines stay as they are."""
        if not is_outlined(self._folder / SCENES):
            return None
        scenes = json.loads((self._folder / SCENES / FILE_NAME).read_bytes())
        outlines = [self._recipe, *((each["image_id"], each["bbox"]) for each in scenes["annotations"])]
        return self._folder / ".finders" / f"{hashlib.sha256(repr(outlines).encode()).hexdigest()[:16]}.onnx"
