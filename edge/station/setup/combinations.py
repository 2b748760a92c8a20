"""Where a grade's fruit goes, for every combination of the lanes and measures that its gates tell apart."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from edge.hardware.limits import Bounds
from edge.hardware.settings import Gate
from edge.measures import limit_in_words

Combination = tuple[list[str], Gate | None]  # in words, and the gate that takes it


def combinations(gates: Sequence[Gate], lanes: int) -> Iterator[Combination]:
    """`gates` all take the grade, and the first that admits a fruit has it."""
    names = list(dict.fromkeys(name for gate in gates for name in gate.all_limits))
    if all(gate.lane is None for gate in gates):
        yield from _by_measures(gates, names)
        return
    for lane in range(1, lanes + 1):
        for words, gate in _by_measures([each for each in gates if each.lane in (None, lane)], names):
            yield [f"lane {lane}", *words], gate


def _by_measures(gates: Sequence[Gate], names: Sequence[str]) -> list[Combination]:
    """Neighbouring ranges that fare alike are joined."""
    if not gates or not names:
        return [([], gates[0] if gates else None)]
    name, *others = names
    bounds = [gate.all_limits.get(name, Bounds()) for gate in gates]
    edges = sorted({edge for each in bounds for edge in (each.min, each.max) if edge is not None})

    def fates(span: tuple[float | None, float | None]) -> list[Combination]:
        amount = float("-inf") if span[0] is None else span[0]
        return _by_measures([g for g, each in zip(gates, bounds, strict=True) if each.admits(amount)], others)

    found: list[Combination] = []
    for alike, run in groupby(pairwise([None, *edges, None]), fates):
        spans = list(run)
        words = limit_in_words(name, spans[0][0], spans[-1][1])
        found += [([words, *rest] if words else rest, gate) for rest, gate in alike]
    return found
