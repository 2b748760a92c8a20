"""Pictures of each fruit on a belt, to train a first model from."""

from collections.abc import Iterable, Iterator

import numpy as np

from edge.belt.lookout import Lookout
from edge.belt.settings import BeltSettings
from edge.belt.tracker import Sighting, Track
from edge.fruit import PICTURE_MARGIN, Box, Frame
from edge.vision.finder import Finder


def photograph(
    frames: Iterable[Frame], belt: BeltSettings, views: int, taught: Finder | None = None
) -> Iterator[list[np.ndarray]]:
    """Up to `views` pictures of each fruit as it rolls by. Those that touch another are left out."""
    lookout = None
    albums: dict[Track, list[np.ndarray]] = {}
    for frame in frames:
        lookout = lookout or Lookout(belt, frame, taught)
        lookout.measure(frame)
        if lookout.fault or not lookout.fresh:
            continue
        sightings = lookout.sight()
        travel_mm, length_mm = lookout.odometer.mm, lookout.layout.length_mm
        for track in lookout.tracker.tracks:
            spaced = travel_mm - track.looked_at_mm >= (length_mm - track.last.length_mm) / (views + 0.5)
            wanted = track.visible and spaced and len(albums.get(track, [])) < views and not track.done
            if wanted and lookout.tracker.is_fruit(track) and _is_alone(track.last, sightings, lookout):
                albums.setdefault(track, []).append(lookout.picture(track.last.box)[0])
                track.looked_at_mm = travel_mm
        for track in [track for track in albums if track.past_mm(travel_mm) > length_mm / 2]:
            track.done, album = True, albums.pop(track)
            if lookout.tracker.is_fruit(track):
                yield album
    yield from albums.values()


def _is_alone(fruit: Sighting, sightings: list[Sighting], lookout: Lookout) -> bool:
    window = fruit.box.around(PICTURE_MARGIN / 2, lookout.strip.shape)
    return not any(_overlap(window, other.box) for other in sightings if other is not fruit)


def _overlap(a: Box, b: Box) -> bool:
    return a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom
