"""From frames of a belt to graded fruit, each with its gate and its place on the belt."""

import math
from collections.abc import Sequence
from dataclasses import replace

from edge.belt.coverage import Coverage
from edge.belt.handover import Handover, Sorted
from edge.belt.lookout import Lookout
from edge.belt.plainness import MAY_BE_A_STAIN, Plainness
from edge.belt.settings import BeltSettings
from edge.belt.tracker import Sighting, Snapshot, Track
from edge.belt.workload import Workload
from edge.fruit import Box, Frame, Fruit, reframed
from edge.hardware.clock import Clock
from edge.hardware.messages import Reading
from edge.hardware.settings import Gate
from edge.model.decision import View, decide
from edge.model.grader import Grader
from edge.vision.colours import colour_shares
from edge.vision.finder import Find
from edge.vision.sizes import is_cut_off, sizes_of

NOTICE_S = 0.13  # for writing a fruit's record, before its gate is due
LONGEST_UNSEARCHED_S = 0.25  # a belt whose links mislead the odometer may only seem to be at rest
THOROUGH = 2  # times the views, so that a spot which one view mistakes for the calyx is seen again
WHOLE_PHOTO_MARGIN = 0.1  # of belt around the fruit, for a model that was trained without masks

LOST_SIGHT = "the camera lost sight of the belt"
TOO_LONG = "longer than the picture: space the fruit out, or move the camera back"


class Sorter:
    """For each frame call `measure`, pass its reading to the gates at once, then call `sort`."""

    def __init__(self, grader: Grader, belt: BeltSettings, gates: Sequence[Gate], clock: Clock) -> None:
        self._grader, self._belt, self._gates = grader, belt, gates
        self._workload = Workload(clock, grader.card.looks_for_damage)
        self._started = False
        self._frame_s = 0.0  # the longest of the recent gaps between frames
        self._searched_at_mm = self._searched_at_s = self._overlong_at_mm = -math.inf
        self.reading = Reading(0.0, 0.0, belt.speed_mm_s)
        self.fault: str | None = None  # why nothing can be sorted just now, in words for the operator

    def measure(self, frame: Frame, encoder_mm: float | None = None) -> Reading:
        """`encoder_mm` is an encoder's total at the frame's exposure; without it, the picture is used."""
        if not self._started:
            finder = self._grader.finder
            self._lookout = Lookout(self._belt, frame, finder if finder.taught else None)
            self._layout, self._tracker = self._lookout.layout, self._lookout.tracker
            self._handover = Handover(self._grader, self._layout, self._tracker, self._gates, self._belt)
            self._coverage = Coverage(self._layout)
            self._plainness = Plainness(self._lookout, self._grade)
            self._started = True
        self._workload.begin_frame(frame.seconds, self._layout.length_mm / max(self.reading.mm_s, 1))
        self._lookout.measure(frame, encoder_mm)
        self.reading = self._lookout.odometer.reading
        self._plainness.survey(frame.seconds)
        self.fault = self._plainness.fault or self._lookout.fault or self._coverage.fault(frame.seconds)
        return self.reading

    def sort(self, frame: Frame) -> list[Sorted]:
        """The fruit that must now be sent on their way."""
        lookout, missed = self._lookout, []
        if lookout.lost_sight:
            missed += [self._handover.miss(track, LOST_SIGHT) for track in self._undecided()]
        else:
            self._frame_s = max(lookout.elapsed_s, 0.9 * self._frame_s)
        if lookout.fresh and not lookout.fault and not self._plainness.patterned:
            missed += self._overlong(self._search(frame.seconds))
        elif lookout.fault or self._plainness.patterned:
            self._coverage.pause()
        if not self._workload.allows_another_view():
            for track in self._tracker.tracks:
                track.hurried = True
        due = [track for track in self._tracker.tracks if not track.done and self._is_due(track)]
        done = missed + self._handover.send(list(filter(self._tracker.is_fruit, due)), self.reading.mm_s)
        return self._fruit_among(done)

    def finish(self) -> list[Sorted]:
        """The fruit still in view when the frames end."""
        return (
            self._fruit_among(self._handover.send(self._undecided(), self.reading.mm_s))
            if self._started
            else []
        )

    def in_view(self) -> list[tuple[Box, Fruit | None]]:
        """Where each fruit is in the frame, and its grade so far."""
        visible = [] if self.fault else [track for track in self._tracker.tracks if track.visible]
        return [(self._layout.in_frame(track.last.box), track.fruit) for track in visible]

    def _fruit_among(self, done: list[Sorted]) -> list[Sorted]:
        return [each for each in done if self._plainness.vouches_for(each.graded.fruit)]

    def _search(self, seconds: float) -> list[Sighting]:
        """Find the fruit, and look at those that want it."""
        lookout, workload = self._lookout, self._workload
        if not lookout.finder.taught:
            sightings = lookout.sight()
        elif self._search_is_due(seconds):
            self._searched_at_mm, self._searched_at_s = lookout.odometer.mm, seconds
            with workload.looking():
                sightings = lookout.sight()
        else:
            return []
        self._coverage.searched(self.reading, sightings)
        wanting = filter(self._wants_a_view, self._tracker.tracks)
        for track in sorted(wanting, key=lambda track: (len(track.views), track.last.middle_mm)):
            if workload.allows_another_view() if track.views else workload.allows_first_view():
                with workload.looking():
                    self._look(track)
        return sightings

    def _search_is_due(self, seconds: float) -> bool:
        """A network looks at the whole frame, so it runs only as often as views are wanted."""
        moved = (self._lookout.odometer.mm - self._searched_at_mm) / self._layout.length_mm
        if moved >= 1 / 4 or seconds - self._searched_at_s >= LONGEST_UNSEARCHED_S:
            return self._workload.allows_first_view()
        return moved >= 1 / (self._belt.views + 2) and self._workload.allows_another_view()

    def _look(self, track: Track) -> None:
        sighting, lookout = track.last, self._lookout
        find = lookout.finder.trace(lookout.strip, sighting.find)
        view, box = self._view(find), self._layout.in_frame(sighting.box)
        if not track.views and self._plainness.is_soft(find, alone := self._class_alone(view, box)):
            if not self._tracker.is_fruit(track):  # yet; it may be a glare, which does not ride with the belt
                return
            self._plainness.note()
            track.final, view = True, replace(view, advice=view.advice or MAY_BE_A_STAIN)
            if alone.status == "unknown":
                track.done = track.mark = True
                return
        picture, frame = lookout.picture(sighting.box)
        outlines = reframed(view.blemish_outlines, find.box, frame)
        track.snapshots.append(Snapshot(picture, outlines, abs(sighting.past_mm)))
        track.views.append(view)
        if not is_cut_off(find, lookout.strip.shape, traced=not lookout.finder.taught):
            track.traced_mm.append(sizes_of(find, self._layout.mm_per_px))
        track.looked_at_mm = sighting.travel_mm
        track.fruit = self._grader.decide(track.views, box)

    def _view(self, find: Find) -> View:
        strip, crop = self._lookout.strip, self._grader.card.crop
        if not crop or crop.masked or self._lookout.finder.taught:
            return self._grader.look(strip, find)
        photo = find.box.around(WHOLE_PHOTO_MARGIN, strip.shape)
        view = self._grader.look(strip, Find(photo))
        outlines = reframed(view.blemish_outlines, photo, find.box)
        return replace(view, colours=colour_shares(strip, find), blemish_outlines=outlines)

    def _grade(self, find: Find) -> Fruit:
        return self._class_alone(self._view(find), find.box)

    def _class_alone(self, view: View, box: Box) -> Fruit:
        """For asking whether it is a fruit at all. A stain is unknown, however blemished it looks."""
        card, thresholds = self._grader.card, self._grader.thresholds
        return decide([view], box, card, thresholds.model_copy(update={"blemished": math.inf}))

    def _wants_a_view(self, track: Track) -> bool:
        """A fruit's views are spread over the way that it has left, so that they show different sides."""
        thorough = self._grader.card.looks_for_damage and self._workload.has_time_to_spare()
        to_take = self._belt.views * (THOROUGH if thorough else 1) - len(track.views)
        if not track.visible or track.done or track.final or to_take <= 0:
            return False
        if not track.views:
            return self._tracker.may_be_fruit(track)
        since_mm = track.last.travel_mm - track.looked_at_mm
        spacing_mm = max((since_mm + self._way_left_mm(track)) / (to_take + 0.5), 1)
        return since_mm >= spacing_mm and bool(track.usual([track.last]))

    def _is_due(self, track: Track) -> bool:
        if track.views:
            return self._way_left_mm(track) <= 0
        # Too late for the nearest gate or not, it waits for a view: a later gate may be its own.
        return track.past_mm(self._lookout.odometer.mm) > self._layout.length_mm / 2

    def _way_left_mm(self, track: Track) -> float:
        # One frame may pass before it is decided, and another before its gate is told.
        notice_s = NOTICE_S + self._workload.lag_s + 2 * self._frame_s
        deadline_mm = self._handover.deadline_mm(track, self.reading.mm_s, notice_s)
        return deadline_mm - track.past_mm(self._lookout.odometer.mm)

    def _overlong(self, sightings: list[Sighting]) -> list[Sorted]:
        """What is never wholly in view cannot be graded, and still belongs in the records."""
        missed, length_mm = [], self._layout.length_mm
        for long in (each for each in sightings if each.length_mm > 0.8 * length_mm and each.past_mm >= 0):
            tracked = any(track.last.length_mm > 0.7 * length_mm for track in self._tracker.tracks)
            if not tracked and long.travel_mm - self._overlong_at_mm > length_mm / 2:
                missed.append(self._handover.miss(Track(long, [long]), TOO_LONG))
            self._overlong_at_mm = long.travel_mm
        return missed

    def _undecided(self) -> list[Track]:
        return [track for track in self._tracker.tracks if not track.done and self._tracker.is_fruit(track)]
