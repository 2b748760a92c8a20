"""Training saved after each epoch, so that the same command takes it up again."""

import hashlib
import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from edge.files import write_whole
from edge.progress import console
from export.finders.learner import Learner

FORMAT_VERSION = 1

History = list[dict[str, Any]]  # an entry for each finished epoch


class Checkpoint:
    def __init__(self, path: Path, job: object) -> None:
        """`job` is all that decides the result, so that nothing resumes with other photos or settings."""
        self.path = path
        self._job = hashlib.sha256(repr((FORMAT_VERSION, job)).encode()).hexdigest()

    def save(self, learner: Learner, history: History) -> None:
        notes = {"format": str(FORMAT_VERSION), "job": self._job, "history": json.dumps(history)}
        write_whole(self.path, save(learner.state(), notes))

    def resume(self, learner: Learner) -> History:
        if not self.path.exists():
            return []
        try:
            with safe_open(self.path, "pt") as file:
                notes = file.metadata() or {}
        except SafetensorError:
            notes = {}
        if notes.get("job") != self._job:
            console.print(f"{self.path} is not from these photos and settings, so training starts afresh")
            return []
        learner.restore(load_file(self.path))
        history = json.loads(notes["history"])
        console.print(f"Resuming after epoch {len(history)}, from {self.path}")
        return history
