from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest

from edge.belt.background import NO_LIGHT
from edge.belt.lookout import BACKWARDS, NO_ENCODER
from edge.belt.photographs import photograph
from edge.belt.settings import BeltSettings
from edge.belt.sorter import LOST_SIGHT, TOO_LONG
from edge.errors import RipelineError
from edge.fruit import Frame
from edge.hardware.clock import SteppedClock
from edge.simulation.belt import DrawnBelt
from edge.simulation.drawing import DrawnFruit
from edge.vision.plain import PlainFinder

BELT = DrawnBelt(6, speed_mm_s=500, size_px=(320, 120), mm_per_px=1, first_at=-0.6)


def kinds(*skins, stretch=1):
    return {str(skin): partial(DrawnFruit.random, skin, stretch=stretch) for skin in skins}


def repainted(change, since=0.0, until=np.inf):
    return lambda frame: Frame(change(frame.rgb), frame.seconds) if since <= frame.seconds < until else frame


TROUBLES = {
    "drifting speed": {"swing": 0.3},
    "a stop with fruit jittering in view": {"stops": ((0.8, 2),), "jitter_mm": 1.5, "grain": 2},
    "an abrupt stop": {"stops": ((0.8, 1.2),), "braking_s": 0, "grain": 2},
    "a stop with nothing in view": {"count": 2, "pitch_mm": 800, "stops": ((0.95, 1.6),), "braking_s": 0.1},
    "at rest at the start": {"stops": ((0, 1),), "first_at": 0.3},
    "a featureless belt": {"weave": 0, "grain": 3, "swing": 0.1},
    "a featureless belt that stops": {"weave": 0, "grain": 2, "stops": ((0.8, 2),), "jitter_mm": 1.5},
    "fruit in view at the start": {"first_at": 0.35, "pitch_mm": 64},
    "an unbroken line of fruit": {"count": 9, "touching": 1, "first_at": 0.35, "wander": 0},
    "slip": {"slip": 0.08},
    "drifting light": {"light_swing": 0.45, "count": 12},
    "dark on dark": {"colour": (48, 48, 50), "kinds": kinds((45, 22, 65), (70, 20, 24)), "shadow": 0.3},
    "pale on pale": {"colour": (215, 215, 215), "kinds": kinds((240, 230, 165)), "shadow": 0.3},
    "long fruit": {"count": 3, "kinds": kinds((220, 200, 60), stretch=4), "pitch_mm": 270},
    "fruit at the picture's sides": {"wander": 0.5},
    "a fruit's length every frame": {"count": 16, "speed_mm_s": 3300, "pitch_mm": 62, "fps": 60},
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_each_fruit_is_counted_once_and_met_by_its_gate(sort, gate, trouble):
    belt = replace(BELT, **TROUBLES[trouble])
    run = sort(belt, [gate(distance_mm=belt.speed_mm_s / 5 + 200, pulse_ms=5)], views=1)
    assert len(run.sorted) == len(run.errors_mm) == belt.count
    assert max(run.errors_mm) < 6
    assert not run.faults


@pytest.mark.parametrize("guess", [20, 3000])
def test_a_first_speed_that_is_well_out_costs_nothing(sort, guess):
    run = sort(replace(BELT, first_at=0.3), speed_mm_s=guess)
    assert run.errors_mm == pytest.approx([0] * 6, abs=3)


@pytest.mark.parametrize("direction", ["right", "left", "up", "down"])
def test_lanes_sizes_and_boxes_are_right_in_any_direction(sort, gate, direction):
    belt = replace(BELT, direction=direction, lanes=2, size_px=(320, 160), wander=0.05)
    margin = [(30, 30), (0, 0)][:: 1 if direction in ("right", "left") else -1]
    camera = repainted(lambda rgb: np.pad(rgb, [*margin, (0, 0)]))
    run = sort(belt, [gate(lane=1), gate(lane=2, pin=27)], camera, edges_px=(30, 190))

    assert [each.gate.lane for each in run.sorted] == [fruit.lane for fruit in belt.passengers]
    assert max(run.errors_mm) < 3
    for found, true in zip(run.fruit, belt.passengers, strict=True):
        left, top, right, bottom = found.box
        across = top + bottom if direction in ("right", "left") else left + right
        assert (found.label, found.status) == (true.label, "ok")
        assert found.diameter_mm == pytest.approx(true.diameter_mm, abs=1)
        assert across / 2 == pytest.approx(true.across_mm + 30, abs=3)


def test_blurred_berries_that_touch_and_slip_are_parted(sort):
    troubles = {"touching": 0.3, "slip": 0.04, "exposure_s": 0.005, "shadow": 0.25, "lanes": 3, "fps": 40}
    belt = replace(BELT, count=30, speed_mm_s=360, pitch_mm=38, diameters_mm=(16, 20), **troubles)
    run = sort(belt, views=1)
    assert run.errors_mm == pytest.approx([0] * 30, abs=5)
    assert not any(each.graded.touching for each in run.sorted)


def test_dropped_frames_lose_nothing(sort):
    run = sort(BELT, camera=lambda frame: frame if round(frame.seconds * 30) % 9 in (0, 1, 5) else None)
    assert run.errors_mm == pytest.approx([0] * 6, abs=3)


def test_an_encoder_sees_a_featureless_empty_belt_stop(sort):
    belt = replace(BELT, count=2, pitch_mm=800, weave=0, stops=((0.95, 1.6),), braking_s=0.1)
    run = sort(belt, encoder=lambda seconds: 12_345 + belt.drive.mm_at(seconds))
    assert run.errors_mm == pytest.approx([0, 0], abs=3)
    assert not run.faults


def test_a_dead_encoder_is_a_fault(sort):
    assert sort(BELT, encoder=lambda seconds: 0.0).faults == [NO_ENCODER]


def test_the_wrong_direction_is_a_fault_and_opens_no_gate(sort):
    run = sort(BELT, direction="left")
    assert run.faults == [BACKWARDS]
    assert not run.errors_mm


def test_fruit_in_view_when_the_light_fails_are_missed_and_sorting_resumes(sort):
    belt = replace(BELT, count=12)
    run = sort(belt, camera=repainted(lambda rgb: rgb // 10, 0.7, 1.0))
    assert run.faults == [NO_LIGHT, None]
    lost = [each for each in run.sorted if each.graded.fruit.advice == LOST_SIGHT]
    assert lost
    assert not any(each.gate or each.graded.views for each in lost)
    assert len(run.sorted) == 12
    assert max(run.errors_mm) < 3


def test_a_light_that_comes_on_late_is_no_lasting_trouble(sort):
    run = sort(BELT, camera=repainted(np.zeros_like, until=0.1))
    assert run.faults == [NO_LIGHT, None]
    assert run.errors_mm == pytest.approx([0] * 6, abs=3)


def test_sorting_resumes_after_a_glare(sort):
    belt = replace(BELT, colour=(25, 40, 60), first_at=-1)
    run = sort(belt, camera=repainted(lambda rgb: cv2.convertScaleAbs(rgb, alpha=4), 0.03, 0.2))
    assert run.errors_mm == pytest.approx([0] * 6, abs=3)


def test_a_leaf_stuck_in_the_picture_is_not_counted_as_it_comes_or_goes(sort):
    camera = repainted(lambda rgb: cv2.circle(rgb, (150, 12), 11, (90, 160, 40), -1), 0.3, 2.0)
    run = sort(replace(BELT, count=16, wander=0), camera=camera, views=1)
    assert run.errors_mm == pytest.approx([0] * 16, abs=3)


def test_what_is_longer_than_the_picture_is_recorded_as_missed(sort):
    run = sort(replace(BELT, count=2, kinds=kinds((220, 200, 60), stretch=8), pitch_mm=700, first_at=-1.3))
    assert [(each.graded.fruit.advice, each.gate) for each in run.sorted] == [(TOO_LONG, None)] * 2


def test_edges_outside_the_picture_are_refused(sort):
    with pytest.raises(RipelineError, match=r"120 px across .* edges_px"):
        sort(BELT, edges_px=(10, 200))


def test_photographs_for_training_show_one_fruit_that_can_be_found_again():
    settings = BeltSettings(direction="right", mm_per_px=1, speed_mm_s=500)
    albums = list(photograph(replace(BELT, weave=4).frames(SteppedClock()), settings, views=3))
    assert [[len(PlainFinder().find(rgb)) for rgb in album] for album in albums] == [[1, 1, 1]] * 6


@pytest.mark.parametrize("mm_per_px", [0.4, 1.5])
@pytest.mark.parametrize(("clip", "direction", "count"), [("produce", "left", 4), ("bolt", "right", 1)])
def test_real_conveyors_are_counted_right(data, sort, clip, direction, count, mm_per_px):
    video = cv2.VideoCapture(str(data / "belt" / f"{clip}.mp4"))

    def camera(frame):
        found, bgr = video.read()
        return Frame(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), frame.seconds) if found else None

    metronome = DrawnBelt(1, speed_mm_s=100, size_px=(16, 16), fps=16.7, run_on_mm=600, direction=direction)
    assert len(sort(metronome, camera=camera, mm_per_px=mm_per_px, views=1).sorted) == count
