"""One run of `label`: a pile, and the work that goes on around it."""

import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from edge.errors import FileError, RipelineError
from export.annotations.boxed import BoxedPhoto
from export.finders.recipe import recipes_named
from export.labelling.workspace import annotations_in, queues_in
from export.piles import editing, untaught
from export.piles.chores import Chore, Step
from export.piles.contents import PilePicture
from export.piles.filing import file_pile, file_queue
from export.piles.measuring import Measurer
from export.piles.pile import Pile
from export.piles.reading import has_plain_photos, read_pile
from export.piles.source import Source
from export.piles.store import FILE_NAME, Store
from export.piles.training import Training
from export.recipe import read_recipe

if TYPE_CHECKING:
    from export.piles.taught import Teachers

USUAL_FOLDER = Path("labelled")
SETTLE_S, LONGEST_UNFILED_S = 2, 20  # filing waits for a pause in the actions, which it would slow
USUAL_FRUIT = 0.25  # of a picture's length
NEEDS_PYTORCH = (
    'finding fruit in clutter needs PyTorch; in a clone of Ripeline, run: pip install ".[detect]", '
    "and start `ripeline label` again"
)


class Sitting:
    def __init__(
        self, given: Path, folder: Path | None, recipe: str = "default", weights: Path | None = None
    ) -> None:
        """`given` is a folder of photos and videos, a video, or the rounds of `annotate` or one's queue."""
        self.queue, self._weights = _queue_at(given), weights
        self.folder = folder or (self.queue.with_name("page") if self.queue else USUAL_FOLDER)
        source = Source(self.queue or given, self.folder)
        queued = _still_to_check(self.queue) if self.queue else None
        if queued == [] and not (self.folder / FILE_NAME).exists():
            raise FileError(source.given, "all its photos have been corrected; run `ripeline annotate` again")
        plain = not self.queue and has_plain_photos(source)
        measurer = Measurer(read_recipe(recipes_named(recipe)[0]), plain or bool(source.videos), weights)
        store = Store(self.folder)
        try:
            self.pile = pile = Pile(source, store, measurer)
        except RipelineError:
            store.close()
            raise
        self.training = Training(self.folder, recipe, weights)
        self.filing = Chore(self._file_and_train, pile.note)
        self.searching = Chore(self._search, pile.note)
        self.reading = Chore(lambda: self._read(plain, queued), pile.note)
        pile.on_change = self.filing.wake
        for chore in (self.reading, self.searching):
            chore.wake()

    def close(self) -> None:
        """The folders are brought up to date first."""
        for chore in (self.reading, self.searching, self.filing):
            chore.end()
        try:
            for _ in self._file():
                pass
        finally:
            self.pile.store.close()

    def _read(self, plain: bool, queued: Sequence[BoxedPhoto] | None) -> Iterator[Step]:
        yield from read_pile(self.pile, plain, queued)
        self.searching.wake()  # a search that has caught up with the reading goes on
        self.filing.wake()

    def _search(self) -> Iterator[Step]:
        with self.pile.lock:
            latest = self.pile.decisions.searches[-1:]
            wanted = latest and any((*latest, each) not in self.pile.searched for each in self.pile.pictures)
        if wanted:
            yield Step("Loading the large models")
            yield from self._teachers.search(*latest)

    def _file(self) -> Iterator[Step]:
        return file_queue(self.pile, self.queue) if self.queue else file_pile(self.pile, self.folder)

    def _file_and_train(self) -> Iterator[Step | None]:
        """One after the other, so that no photo is moved from under the training."""
        began = time.monotonic()
        while self.training.state != "asked" and self.filing.woken_at + SETTLE_S > time.monotonic():
            if time.monotonic() > began + LONGEST_UNFILED_S:
                break
            yield None
            time.sleep(0.05)
        asked = self.training.state == "asked"
        try:
            yield from self._file()
            if asked and self.training.state == "asked":
                yield from self.training.run()
        except Exception:
            self.training.stop()
            raise

    def train(self) -> None:
        with self.pile.lock:
            if self.queue:
                raise RipelineError("run `ripeline annotate` again, to learn from these corrections")
            if not any(self.pile.labels()):
                raise RipelineError("no fruit has a class yet; name a group first")
            if self.training.state not in ("asked", "running"):
                self.training.state = "asked"
        self.filing.wake()

    @cached_property
    def _teachers(self) -> "Teachers":
        _check_has_pytorch()
        from export.piles.taught import Teachers

        return Teachers(self.pile, self._weights)

    def tap(self, picture: PilePicture, point: np.ndarray, name: str | None) -> None:
        """Outline the fruit at this point."""
        if picture.plain and not self.pile.decisions.by_taps:
            points = untaught.grown_from(self.pile.source.pixels(picture), point, self._usual_size())
        else:
            points = self._teachers.outline_at(picture, point)
        if points is None:
            raise RipelineError(
                "nothing there stands out as one fruit; tap its middle, or drag a box round it"
            )
        editing.add_outline(self.pile, picture, points, name)

    def _usual_size(self) -> float:
        with self.pile.lock:
            views = [each[0] for each in self.pile.census.shown if each[0].origin != "whole"]
            sizes = [(view, self.pile.pictures[view.picture].size_wh) for view in views]
        lengths = [max((view.corners[2:] - view.corners[:2]) * size) / max(size) for view, size in sizes]
        return float(np.median(lengths or [USUAL_FRUIT]))

    def start_with_taps(self) -> None:
        _check_has_pytorch()
        editing.start_with_taps(self.pile)

    def find_the_rest(self) -> None:
        _check_has_pytorch()
        editing.find_the_rest(self.pile)
        self.searching.wake()


def _check_has_pytorch() -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise RipelineError(NEEDS_PYTORCH)


def _queue_at(given: Path) -> Path | None:
    if queues := queues_in(given):
        return queues[-1]
    rounds = given.resolve().parent.parent
    return given if given.resolve() in queues_in(rounds) else None


def _still_to_check(queue: Path) -> list[BoxedPhoto]:
    """Not those corrected in another program, which would then have two answers."""
    annotations = annotations_in(queue)
    photos = [each for split in annotations.splits for each in annotations.read(split).photos]
    return [each for each in photos if each.by_machine]
