import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.belt.tracker import Sighting, Tracker
from edge.fruit import Box
from edge.vision.finder import Find

LENGTH_MM, DIAMETER_MM = 320, 30
BOX = Box(0, 0, 1, 1)

seeds = st.integers(0, 2**32 - 1)
steps_mm = st.floats(4, 60)


def sighting(travel_mm, past_mm, across_mm=50.0):
    return Sighting(travel_mm, past_mm, across_mm, DIAMETER_MM, DIAMETER_MM, Find(BOX))


def fruit_on_belt(rng, count):
    """(middle_mm, across_mm) in two lanes, from touching to far apart."""
    gaps = DIAMETER_MM + rng.exponential(30, (2, count)) * rng.integers(2, size=(2, count))
    return [(200 + mm, 50.0 + 40 * lane) for lane in (0, 1) for mm in gaps[lane].cumsum()]


def travels(rng, until_mm, step_mm):
    """The odometer at each frame of a belt that wavers, and sometimes rests."""
    mm = 0.0
    while mm < until_mm:
        yield from [mm] * (30 if rng.random() < 0.02 else 1)
        mm += step_mm * rng.uniform(0.5, 1.5)


def follow(frames):
    """The courses of all that is taken for fruit, each closed as it leaves the picture."""
    tracker, courses = Tracker(LENGTH_MM), []
    for travel_mm, sightings in frames:
        tracker.update([s for s in sightings if abs(s.past_mm) < (LENGTH_MM - DIAMETER_MM) / 2], travel_mm)
        gone = [t for t in tracker.tracks if not t.done and t.past_mm(travel_mm) > LENGTH_MM / 2]
        courses += [tracker.close(track) for track in gone if tracker.is_fruit(track)]
    return courses


@given(seeds, steps_mm, st.integers(1, 6))
def test_every_fruit_is_counted_once_through_jitter_rests_and_lost_sightings(seed, step_mm, count):
    rng = np.random.default_rng(seed)
    fruit = fruit_on_belt(rng, count)

    def frames():
        for index, mm in enumerate(travels(rng, max(fruit)[0] + LENGTH_MM, step_mm)):
            seen = [each for number, each in enumerate(fruit) if (index + number) % 5]
            rng.shuffle(seen)
            yield mm, [sighting(mm, mm - m + rng.uniform(-2, 2), a + rng.uniform(-2, 2)) for m, a in seen]

    middles = sorted(course.travel_at(0) for course in follow(frames()))
    assert middles == pytest.approx(sorted(middle for middle, _ in fruit), abs=3)


@given(seeds, steps_mm, st.floats(-0.1, 0.2))
def test_slip_is_carried_on_to_the_gate(seed, step_mm, slip):
    frames = travels(np.random.default_rng(seed), 700, step_mm * 0.7)
    [course] = follow((mm, [sighting(mm, (mm - 300) * (1 - slip))]) for mm in frames)
    assert course.travel_at(500) == pytest.approx(300 + 500 / (1 - slip), abs=3)


@given(seeds, st.floats(4, 30), st.floats(-100, 100))
def test_what_stands_still_while_the_belt_runs_is_not_fruit(seed, step_mm, past_mm):
    frames = travels(np.random.default_rng(seed), 1500, step_mm)
    assert follow((mm, [sighting(mm, past_mm)]) for mm in frames) == []


@given(seeds, st.floats(4, 30))
def test_flickers_are_not_fruit_and_are_forgotten(seed, step_mm):
    rng, tracker = np.random.default_rng(seed), Tracker(LENGTH_MM)
    for index, mm in enumerate(np.arange(0, 2000, step_mm)):
        tracker.update([sighting(mm, rng.uniform(-140, 140), across_mm=40 * index)], mm)
        gone = [track for track in tracker.tracks if track.past_mm(mm) > LENGTH_MM / 2 and mm > 2 * LENGTH_MM]
        assert not any(map(tracker.is_fruit, gone[-2:]))
        assert len(tracker.tracks) <= 2.5 * LENGTH_MM / step_mm
