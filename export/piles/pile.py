"""A pile as it stands: its pictures, the fruit in them, and what has been decided about those."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

from edge.errors import FileError, RipelineError
from edge.vision.photos import natural_order
from export.piles.census import Census
from export.piles.contents import FruitView, PilePicture
from export.piles.decisions import Action, Decisions
from export.piles.joining import LONGEST_LEAP, Albums, links_from
from export.piles.likeness import Likeness
from export.piles.measuring import Measurer
from export.piles.source import GONE, Source
from export.piles.store import Store
from export.spreading import evenly

REFIT_AT = 1.5  # times the views that likeness was last fitted to
FITTED_TO = 1500
PLACED_TOGETHER = 250
CHANGED = "it has been changed, and so is read anew; any copy of what it was is still in its class folder"

Found = Sequence[tuple[PilePicture, Sequence[FruitView]]]


class Pile:
    """Hold `lock` to read it. Its methods that change it take the lock themselves."""

    def __init__(self, source: Source, store: Store, measurer: Measurer) -> None:
        self.source, self.store, self.measurer = source, store, measurer
        self.lock = threading.RLock()
        self.on_change: Callable[[], None] = lambda: None
        self.notices = list(source.notices)
        self._noted = set(source.notices)
        self.pictures: dict[int, PilePicture] = {}
        self.views: dict[int, list[FruitView]] = defaultdict(list)  # by picture
        self.picture_of: dict[int, int] = {}  # by view
        self.searched = store.searched()
        self.done, self.undone = store.actions(undone=False), store.actions(undone=True)
        self.decisions = Decisions.after(self.done)
        self._reels: dict[str, list[PilePicture]] = defaultdict(list)  # each video's frames
        self._albums = Albums()
        self._likeness: Likeness | None = None
        self._fitted_to, self._placing = 0, threading.Lock()
        self._places: dict[int, np.ndarray] = {}  # by view
        self._outlines: dict[int, list[FruitView]] = {}  # those that are kept, by picture
        self._suggested: set[str] = set()
        # These three are made when they are asked for, and replaced, never changed.
        self._census: Census | None = None
        self._labels: list[str | None] | None = None
        self._in_order: list[PilePicture] = []
        self._take_in(self._stored())

    def _stored(self) -> Found:
        pictures, views, source = self.store.pictures(), defaultdict(list), self.source
        present = [each for each in pictures if source.has(each)]
        if pictures and not present:
            cause = f"the labels there are of another pile, with {pictures[0].file}; give -o a new folder"
            raise FileError(source.given, cause)
        for file in sorted({each.file for each in pictures} - {each.file for each in present}):
            self.note(FileError(file, CHANGED if file in source.files else GONE))
        for view in self.store.views(self.measurer.name):
            views[view.picture].append(view)
        return [(each, views[each.id]) for each in present]

    def note(self, problem: object) -> None:
        """Each is told once."""
        with self.lock:
            if str(problem) not in self._noted:
                self._noted.add(str(problem))
                self.notices.append(str(problem))

    def dismiss_notices(self) -> None:
        """A file that is gone stays gone, but any other trouble is news if it comes again."""
        with self.lock:
            self._noted = {notice for notice in self._noted if notice.endswith(GONE)}
            self.notices.clear()

    def add(self, found: Found, search: int = 0) -> None:
        """New pictures, new views in old ones, or views that have been measured again."""
        self.store.add(found, self.measurer.name, search)
        self._take_in(found)
        with self.lock:
            self.searched |= {(search, picture.id) for picture, _ in found if search}
        if search:
            self.on_change()

    def _take_in(self, found: Found) -> None:
        with self._placing:  # the slow part, which must not hold up the page
            places = self._placed([view for _, views in found for view in views if view.colour is not None])
            with self.lock:
                self._places = self._places | places  # an earlier census keeps its own
                for picture, views in found:
                    if picture.id not in self.pictures:
                        self._welcome(picture, views)
                    self.views[picture.id] += [view for view in views if view not in self.views[picture.id]]
                    self.picture_of |= {view.id: picture.id for view in views}
                    self._suggested |= {view.suggested for view in views if view.suggested}
                self._link({picture for picture, _ in found if picture.is_frame})
                self._recount(picture.id for picture, _ in found)

    def _welcome(self, picture: PilePicture, views: Sequence[FruitView]) -> None:
        self.pictures[picture.id] = picture
        untaught = [view for view in views if view.is_untaught]
        if picture.is_frame:
            self._reels[picture.file].append(picture)
        elif len(untaught) == 1:
            self._albums.link_by_name(picture, untaught[0])

    def _placed(self, new: list[FruitView]) -> dict[int, np.ndarray]:
        if not new:
            return {}
        if self._likeness is None or len(self._places) + len(new) >= REFIT_AT * self._fitted_to:
            new = [
                *(view for views in list(self.views.values()) for view in views if view.id in self._places),
                *new,
            ]
            self._likeness = Likeness.among(*self._measures(evenly(new, FITTED_TO)), self.measurer.blocks)
            self._fitted_to = len(new)
        batches = (new[first : first + PLACED_TOGETHER] for first in range(0, len(new), PLACED_TOGETHER))
        places = np.vstack([self._likeness.places(*self._measures(batch)) for batch in batches])
        return dict(zip((view.id for view in new), places, strict=True))

    def _measures(self, views: Sequence[FruitView]) -> tuple[np.ndarray, np.ndarray]:
        return self.store.features(views), np.array([view.colour for view in views])

    def _link(self, frames: set[PilePicture]) -> None:
        for reel in (self._reels[file] for file in {frame.file for frame in frames}):
            for index in range(len(reel)):
                if not frames.isdisjoint(near := reel[index : index + LONGEST_LEAP + 1]):
                    self._albums.link(links_from(near, self.views))

    def act(self, action: Action) -> None:
        """It is on the disk when this returns."""
        with self.lock:
            self.store.append(action)
            self.done.append(action)
            self.undone.clear()
            self.decisions.apply(action)
            self._after(action)

    def undo(self) -> Action:
        return self._step(self.done, -1, "undo")

    def redo(self) -> Action:
        return self._step(self.undone, 1, "redo")

    def _step(self, among: list[Action], step: int, verb: str) -> Action:
        with self.lock:
            if not among:
                raise RipelineError(f"there is nothing to {verb}")
            actions, kept = self.done + self.undone, len(self.done) + step
            self.store.keep_actions(kept)
            self.done[:], self.undone[:] = actions[:kept], actions[kept:]
            self.decisions = Decisions.after(self.done)
            self._after(action := actions[min(kept, kept - step)])
            return action

    def _after(self, action: Action) -> None:
        if action.by_taps or action.search:
            self._recount(self.pictures)
        elif action.outlines:
            self._recount({self.picture_of[view] for view in action.outlines if view in self.picture_of})
        self._labels = None
        self.on_change()

    def _recount(self, pictures: Iterable[int]) -> None:
        before, after = set[FruitView](), set[FruitView]()
        for picture in pictures:
            before.update(self._outlines.get(picture, ()))
            views = self.views[picture]
            kept = [view for view in views if view.origin != "doubt" and self.decisions.keeps(view)]
            self._outlines[picture] = kept if len(kept) == 1 else [v for v in kept if v.origin != "whole"]
            after.update(self._outlines[picture])
        self._albums.change(before - after, after - before)
        self._census = self._labels = None

    @property
    def census(self) -> Census:
        if self._census is None:
            frames = {frame.id for reel in self._reels.values() for frame in reel}
            self._census = Census.of(self._albums.all(), dict(self._outlines), frames, self._places)
        return self._census

    def labels(self) -> list[str | None]:
        """A person's, for each fruit of the census."""
        if self._labels is None:
            rows, labels = self.census.rows, list[str | None]([None]) * len(self.census.albums)
            for view, label in self.decisions.labels.items():
                if label is not None and view in rows:
                    labels[rows[view]] = label
            self._labels = labels
        return self._labels

    def classes(self) -> list[str]:
        """Those in use: the stages in their order, and then the others as they were first named."""
        used = {*self.labels(), *self._suggested}
        names = [*self.decisions.order, *sorted(self._suggested, key=natural_order), *self.decisions.named]
        return [name for name in dict.fromkeys(names) if name in used]

    def taps(self) -> list[FruitView]:
        return [view for view in chain.from_iterable(self._outlines.values()) if view.origin == "person"]

    def in_order(self) -> list[PilePicture]:
        if len(self._in_order) < len(self.pictures):
            self._in_order = sorted(self.pictures.values(), key=lambda picture: picture.place)
        return self._in_order
