"""A station through any mix of work and mishaps, beside a simple count of what its reports should say."""

import shutil
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from edge.fruit import Box, Fruit, GradedFruit
from edge.lots import tally
from edge.lots.backups import back_up, restore
from edge.lots.book import OutOfTurnError, open_book
from edge.lots.grades import correct, set_undone, undo_last
from edge.lots.lot import close_lot, find_lot, start_lot
from edge.lots.mending import mend
from edge.lots.report import lot_report
from edge.records.recorder import Recorder
from tests.edge.lots.ramp import NOON, rules

MODELS = {"first": ["unripe", "ripe"], "renamed": ["green", "ripe"]}
LIMITS = rules(limits=[{"classes": ["unripe"], "deduct": 1}])
PICK = st.integers(0, 99)
ARRIVAL = st.tuples(PICK, st.sampled_from(["ok", "ok", "unsure"]), st.sampled_from(["fired", "late", "held"]))


@dataclass
class Noted:
    grade: str
    model: str
    lot: int | None
    outcome: str
    correction: str | None = None
    undone: bool = False
    lost: bool = False

    @property
    def counts_as(self):
        return "lost" if self.lost else None if self.undone else self.correction or self.grade


@dataclass
class Backup:
    folder: Path
    fruit: set


class Shift(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch, self.names = TemporaryDirectory(), count()
        self.records, self.model = self.new_folder(), "first"
        self.fruit, self.backups, self.lots, self.open_lot = {}, [], 0, None
        self.boundary = 0  # the last fruit before a lot was started or closed
        self.start()

    def new_folder(self):
        return Path(self.scratch.name, str(next(self.names)))

    def start(self):
        mend(self.records, NOON)
        self.recorder = Recorder(self.records, self.model, {"classes": MODELS[self.model]})

    def teardown(self):
        self.recorder.close()
        self.scratch.cleanup()

    def kept(self):
        return [number for number, each in self.fruit.items() if not each.lost]

    @rule(arrivals=st.lists(ARRIVAL, min_size=1, max_size=4))
    def grade(self, arrivals):
        for pick, status, outcome in arrivals:
            label = MODELS[self.model][pick % 2]
            number = self.recorder.add(GradedFruit(Fruit(label, 1, status, Box(0, 0, 9, 9), {}), gate=17))
            self.recorder.settle(number, outcome)
            assert number == len(self.fruit) + 1
            self.fruit[number] = Noted(
                label if status == "ok" else status, self.model, self.open_lot, outcome
            )
        self.recorder.flush()

    @rule()
    def start_or_close_a_lot(self):
        with open_book(self.records) as book:
            if self.open_lot:
                assert close_lot(book, NOON).id == self.open_lot
                self.open_lot = None
            else:
                self.open_lot = self.lots = self.lots + 1
                assert start_lot(book, {"name": "Lorry"}, LIMITS, NOON).id == self.lots
        self.boundary = len(self.fruit)

    @precondition(kept)
    @rule(pick=PICK, change=st.sampled_from([0, 1, "take back", "leave out"]), on_purpose=st.booleans())
    def amend(self, pick, change, on_purpose):
        noted = self.fruit[number := self.kept()[pick % len(self.kept())]]
        label = MODELS[self.model][change] if change in (0, 1) else None
        wanted = (noted.correction, True) if change == "leave out" else (label, False)
        is_closed = noted.lot not in (None, self.open_lot)
        is_refused = is_closed and not on_purpose and wanted != (noted.correction, noted.undone)
        with open_book(self.records) as book, pytest.raises(OutOfTurnError) if is_refused else nullcontext():
            if change == "leave out":
                set_undone(book, [number], True, NOON, on_purpose)
            else:
                correct(book, number, label, NOON, on_purpose)
            noted.correction, noted.undone = wanted

    @rule()
    def undo(self):
        within_reach = [n for n in self.kept() if n > self.boundary and not self.fruit[n].undone]
        with (
            open_book(self.records) as book,
            nullcontext() if within_reach else pytest.raises(OutOfTurnError),
        ):
            assert [grade.id for grade in undo_last(book, NOON)] == within_reach[-1:]
            self.fruit[within_reach[-1]].undone = True

    @rule(model=st.sampled_from(list(MODELS)))
    def restart(self, model):
        self.recorder.close()
        self.model = model
        self.start()

    @rule()
    def kill(self):
        """The files as they lie while the station runs, with the newest rows still in the log."""
        self.records = shutil.copytree(self.records, self.new_folder())
        self.recorder.close()
        self.start()

    @rule()
    def back_up(self):
        back_up(self.records, folder := self.new_folder())
        self.backups.append(Backup(folder, set(self.kept())))

    @precondition(lambda self: self.backups)
    @rule(pick=PICK)
    def copy_old_records_back_by_hand(self, pick):
        backup = self.backups[pick % len(self.backups)]
        self.recorder.close()
        self.remove("records.sqlite")
        shutil.copy(backup.folder / "records.sqlite", self.records)
        for number, noted in self.fruit.items():
            noted.lost = number not in backup.fruit
        self.start()

    @precondition(lambda self: self.backups)
    @rule(pick=PICK)
    def restore_any_backup(self, pick):
        backup = self.backups[pick % len(self.backups)]
        self.recorder.close()
        restore(backup.folder, self.records, NOON)
        for number in backup.fruit:
            self.fruit[number].lost = False
        self.start()

    @rule(mishap=st.sampled_from(["new card", "emptied", "deleted", "old book"]), runs_first=st.booleans())
    def lose_files_and_restore_them(self, mishap, runs_first):
        self.back_up()
        self.recorder.close()
        if mishap == "new card":
            self.records = self.new_folder()
        elif mishap == "emptied":
            (self.records / "lots.sqlite").write_bytes(b"")
        else:
            self.remove("lots.sqlite")
            if mishap == "old book":
                shutil.copy(self.backups[0].folder / "lots.sqlite", self.records)
        if runs_first:
            self.start()
            self.recorder.close()
        restore(self.backups[-1].folder, self.records, NOON)
        self.start()

    def remove(self, name):
        for path in self.records.glob(f"{name}*"):
            path.unlink()

    @invariant()
    def every_report_equals_the_simple_count(self):
        with open_book(self.records) as book:
            everything = tally.count(book, tally.EVERYTHING).grades()
            assert +Counter(everything) == grades_of(self.fruit.values())
            for number in range(1, self.lots + 1):
                report = lot_report(book, find_lot(book, number))
                its = [each for each in self.fruit.values() if each.lot == number]
                counted = [each for each in its if not (each.lost or each.undone)]
                assert +Counter({name: share.count for name, share in report.grades.items()}) == grades_of(
                    its
                )
                assert (report.lot.closed is None) == (number == self.open_lot)
                outcomes = Counter(each.outcome for each in counted)
                assert (report.late, report.held) == (outcomes["late"], outcomes["held"])
                can_be_checked = (
                    any(each.counts_as != "unsure" for each in counted)
                    and not any(each.lost for each in its)
                    and not any(each.model == "renamed" or each.correction == "green" for each in counted)
                )
                assert report.verdict.result == ("accept" if can_be_checked else "check by hand")


def grades_of(fruit):
    return Counter(each.counts_as for each in fruit if each.counts_as)


def test_every_report_equals_a_simple_count(monkeypatch):
    monkeypatch.setattr(tally, "KEEP_EVERY", 2)
    run_state_machine_as_test(Shift, settings=settings(max_examples=8, stateful_step_count=30))
