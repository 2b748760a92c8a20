import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.hardware.gatekeeper import LONGEST_OPEN_S, REST_S, STALE_S, Gatekeeper
from edge.hardware.messages import Pulse, Reading

FRAME_S = 1 / 30
TOLERANCE_MM = 10

pulses = st.lists(
    st.tuples(st.sampled_from([17, 27]), st.floats(50, 1500), st.floats(0, 0.03), st.floats(0.005, 0.3)),
    min_size=1,
    max_size=25,
).map(lambda each: [Pulse(index, *values, TOLERANCE_MM) for index, values in enumerate(each)])


def play(pulses, speeds, delays=(0,)):
    """A reading for each speed but None, and each wake-up late by the next delay."""
    edges, fired, outcomes = [], {}, []
    keeper = Gatekeeper(lambda pin, level, now: edges.append((now, pin, level)))
    for pulse in pulses:
        keeper.expect(pulse)
    now, mm, mm_s, wakes = 0.0, 0.0, 0.0, 0
    for frame, speed in enumerate(speeds):
        mm_s = mm_s if speed is None else speed
        truth = Reading(frame * FRAME_S, mm, mm_s)
        if speed is not None:
            keeper.reading = truth
        now = max(now, truth.seconds)
        while (due := keeper.next_due()) < truth.seconds + FRAME_S:
            now, wakes = max(now, due) + delays[wakes % len(delays)], wakes + 1
            for outcome in keeper.advance(now):
                outcomes.append(outcome)
                if outcome.result == "fired":
                    fired[outcome.fruit_id] = now, truth, keeper.reading
        mm += mm_s * FRAME_S
    return edges, fired, outcomes + keeper.cancel(max(now, len(speeds) * FRAME_S))


def stretches(speeds):
    return st.lists(st.tuples(speeds, st.integers(1, 20)), min_size=1, max_size=10).map(
        lambda parts: [speed for speed, frames in parts for _ in range(frames)]
    )


troubled = stretches(st.none() | st.just(0.0) | st.floats(100, 2000))
late = st.lists(st.sampled_from([0, 0.001, 0.02, 0.2]), min_size=1, max_size=5)


@given(pulses, troubled, late)
def test_whatever_happens_a_gate_is_never_late_and_each_fruit_has_one_outcome(pulses, speeds, delays):
    edges, fired, outcomes = play(pulses, speeds, delays)

    assert sorted(outcome.fruit_id for outcome in outcomes) == list(range(len(pulses)))
    assert sum(level for _, _, level in edges) == len(fired)
    assert not any({pin: level for _, pin, level in edges}.values())
    for fruit_id, (now, truth, known) in fired.items():
        pulse = pulses[fruit_id]
        assert -1e-6 <= truth.mm_at(now + pulse.lead_s) - pulse.at_mm <= TOLERANCE_MM + 1e-6
        assert now - known.seconds <= STALE_S


@given(pulses, troubled)
def test_a_gate_is_never_open_past_the_end_of_a_pulse(pulses, speeds):
    edges, fired, _ = play(pulses, speeds)
    for index, (opened, pin, level) in enumerate(edges):
        if level:
            shut = next(now for now, other, level in edges[index:] if other == pin and not level)
            longest = max(pulses[n].length_s for n, (now, *_) in fired.items() if now == opened)
            assert shut - opened <= longest + 1e-9


@given(pulses, stretches(st.just(0.0) | st.floats(100, 300)))
def test_a_belt_that_stops_and_changes_speed_loses_no_fruit(pulses, speeds):
    _, fired, _ = play(pulses, [*speeds, *[300.0] * 160])
    assert len(fired) == len(pulses)


def test_fruit_nose_to_tail_cannot_hold_a_coil_on_for_ever():
    pulses = [Pulse(n, 17, 100 + 50 * n, 0, 0.3, TOLERANCE_MM) for n in range(100)]
    edges, fired, _ = play(pulses, [500.0] * 330)

    rests = [off for (off, _, a), (on, _, b) in pairwise(edges) if b > a and on - off >= REST_S - 1e-6]
    assert rests[0] - edges[0][0] == pytest.approx(LONGEST_OPEN_S, abs=0.11)
    assert 80 < len(fired) < 100


def test_nothing_is_due_on_a_belt_at_rest():
    keeper = Gatekeeper(lambda *_: None)
    keeper.reading = Reading(0, 99, 0)
    keeper.expect(Pulse(1, 17, 100, 0.05, 0.04, TOLERANCE_MM))
    assert keeper.next_due() == math.inf
