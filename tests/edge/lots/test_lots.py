import csv
import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import RipelineError
from edge.lots import counting, tally
from edge.lots.book import Book, Moment
from edge.lots.grades import correct, set_undone, undo_last
from edge.lots.harvest import ripeness_by_block
from edge.lots.lot import edit_lot, find_lot
from edge.lots.report import lot_report
from edge.lots.review import to_review
from edge.lots.samples import samples
from tests.edge.lots.ramp import CLASSES, NOON, Ramp, rules
from tests.edge.page.serving import eventually


def report_of(ramp, number=None):
    return lot_report(ramp.book, find_lot(ramp.book, number))


def counts(report):
    return {name: share.count for name, share in (report.classes | report.ungraded).items() if share.count}


def test_a_lot_holds_what_was_graded_while_it_was_open(ramp):
    ramp.grade("overripe", 7)
    ramp.start()
    ramp.grade("ripe", 5, diameter_mm=51.2)
    ramp.grade("ripe", 1, diameter_mm=63, outcome="missed")
    ramp.restart(model="def456")
    ramp.grade("unripe", 1)
    ramp.grade("ripe", 2, status="unsure")
    ramp.grade("ripe", 3, status="unknown")
    ramp.grade("", 4, status="unsure", views=0, outcome="missed")
    ramp.close()
    ramp.grade("overripe", 7)

    report = report_of(ramp)
    assert counts(report) == {"unripe": 1, "ripe": 6, "unsure": 2, "unknown": 3, "missed": 4}
    assert list(report.classes) == CLASSES
    assert (report.fruit, report.late, report.classes["ripe"].percent) == (16, 1, 37.5)
    assert [(band.from_mm, band.count) for band in report.sizes if band.count] == [(50, 5), (62, 1)]
    assert [(each.model.id, each.fruit) for each in report.models] == [("abc123", 6), ("def456", 10)]
    assert report.models[0].errors["ripe"] == pytest.approx((10, 40))


STEPS = st.one_of(
    st.tuples(st.just("grade"), st.sampled_from(CLASSES), st.sampled_from(["ok", "unsure"]), st.booleans()),
    st.tuples(st.just("correct"), st.integers(0), st.sampled_from([*CLASSES, None])),
    st.tuples(st.just("undo"), st.integers(0), st.booleans()),
    st.tuples(st.just("gate"), st.sampled_from(["fired", "missed"])),
)


@given(st.lists(STEPS, max_size=25))
def test_kept_counts_always_equal_a_fresh_count(tmp_path_factory, steps):
    ramp, fruit = Ramp(tmp_path_factory.mktemp("ramp")), {}
    ramp.book.sql("PRAGMA synchronous = OFF")
    ramp.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tally, "KEEP_EVERY", 2)
        patch.setattr(tally, "BATCH", 3)
        for step in steps:
            match step:
                case "grade", label, status, gated:
                    number = ramp.grade(label, status=status, outcome="due" if gated else "passed")
                    first = label if status == "ok" else status
                    fruit[number] = {"first": first, "now": first, "undone": False, "due": gated, "late": 0}
                case "correct", pick, label if fruit:
                    number = correct(ramp.book, 1 + pick % len(fruit), label, NOON).id
                    fruit[number] |= {"now": label or fruit[number]["first"], "undone": False}
                case "undo", pick, undone if fruit:
                    [grade] = set_undone(ramp.book, [1 + pick % len(fruit)], undone, NOON)
                    fruit[grade.id]["undone"] = undone
                case "gate", outcome:
                    with ramp.station:
                        ramp.station.execute("UPDATE fruit SET outcome = ? WHERE outcome = 'due'", [outcome])
                    for each in (each for each in fruit.values() if each["due"]):
                        each |= {"due": False, "late": outcome == "missed"}
            report, counted = report_of(ramp), [each for each in fruit.values() if not each["undone"]]
            assert counts(report) == Counter(each["now"] for each in counted)
            assert report.late == sum(each["late"] for each in counted)
    ramp.leave()


def test_an_open_lot_is_counted_while_no_one_looks(ramp, monkeypatch):
    monkeypatch.setattr(counting, "EVERY_S", 0.01)
    ramp.start()
    last = ramp.grade("ripe", tally.KEEP_EVERY)
    with closing(counting.BackgroundCount(ramp.records)):
        assert (
            eventually(lambda: ramp.book.value("SELECT last_fruit FROM tally WHERE stretch LIKE '%lot 1'"))
            == last
        )


def test_changes_after_closing_show_beside_the_result_at_closing(ramp):
    ramp.start(table=rules(limits=[{"classes": ["unripe"], "deduct": 1}]), supplier="Amina")
    first, second = ramp.grade("unripe"), ramp.grade("unripe")
    ramp.grade("ripe", 8)
    correct(ramp.book, first, "overripe", NOON)
    lot = ramp.close()
    ramp.start("the next")
    with pytest.raises(RipelineError, match="has been closed"):
        correct(ramp.book, second, "ripe", NOON)
    correct(ramp.book, second, "ripe", NOON, after_closing=True)
    edit_lot(ramp.book, lot.id, {"supplier": "Aminah", "name": lot.name}, NOON)

    report = report_of(ramp, lot.id)
    assert [(c.fruit, c.what, c.was, c.became) for c in report.changes] == [
        (second, "grade", "unripe", "ripe"),
        (None, "supplier", "Amina", "Aminah"),
    ]
    assert (report.lot.at_closing["deduction_percent"], report.verdict.deduction_percent) == (10, 0)
    assert ramp.station.execute("SELECT label FROM fruit WHERE id = ?", [second]).fetchone() == ("unripe",)
    assert not report_of(ramp).changes


def test_undo_takes_back_a_whole_press_and_stays_inside_the_open_lot(ramp):
    ramp.grade("ripe", shot=1)
    ramp.start()
    ramp.grade("unripe", shot=2)
    ramp.grade("ripe", 3, shot=3)
    assert [grade.id for grade in undo_last(ramp.book, NOON)] == [3, 4, 5]
    assert counts(report_of(ramp)) == {"unripe": 1}
    assert [grade.id for grade in undo_last(ramp.book, NOON)] == [2]
    with pytest.raises(RipelineError, match="no grade to undo"):
        undo_last(ramp.book, NOON)


def test_the_unsure_come_first_and_correcting_them_skips_no_others(ramp):
    for status in ("unsure", "ok", "unknown", "unsure", "unsure", "ok"):
        ramp.grade("ripe", status=status)
    assert [grade.id for grade in to_review(ramp.book, tally.EVERYTHING, 9)[0]] == [5, 4, 1, 3, 6, 2]
    seen, more = to_review(ramp.book, tally.EVERYTHING, 2)
    for grade in seen:
        correct(ramp.book, grade.id, "ripe", NOON)
    assert [grade.id for grade in to_review(ramp.book, tally.EVERYTHING, 9, more)[0]] == [1, 3, 6, 2]


def test_a_closed_lot_keeps_its_samples_when_the_station_prunes_its_crops(ramp):
    ramp.start()
    for index in range(6):
        ramp.grade("ripe", photo=b"ripe %d" % index)
    rare = ramp.grade("unripe", photo=b"rare")
    lot = ramp.close()
    shutil.rmtree(ramp.records / "crops")
    kept = samples(ramp.book, lot.id, lot.stretch)
    assert (len(kept["ripe"]), kept["unripe"]) == (3, {rare: b"rare"})


def test_a_measured_value_is_averaged_over_the_fruit_that_count(ramp):
    ramp.restart(model="oil", classes=[], target="oil")
    ramp.start()
    for value, status in ((20, "ok"), (24, "ok"), (90, "unknown"), (70, "ok")):
        ramp.grade("oil", value=value, status=status)
    undo_last(ramp.book, NOON)
    assert report_of(ramp).mean_value == 22


def test_blocks_are_counted_by_the_local_day(ramp):
    evening = Moment(NOON.seconds + 6 * 3600)  # already tomorrow in Malaysia
    unset = Moment(0, clock_set=False)
    for block, now, ripe in (("b 7", NOON, 1), ("B  7", NOON, 2), ("B 7", evening, 4), ("B 7", unset, 8)):
        ramp.start(block=block, now=now, zone_min=480)
        ramp.grade("ripe", ripe)
        ramp.close()

    def ripe_by_day(*wanted):
        blocks = ripeness_by_block(ramp.book, *wanted)
        return {block.name: {day.day: each.fruit for day, each in block.days.items()} for block in blocks}

    assert ripe_by_day(5) == {"B 7": {15: 3, 16: 4}}
    assert ripe_by_day(1, "b 7") == {"B 7": {16: 4}}
    assert ripe_by_day(5, "B 8") == {}


def test_the_book_can_neither_lock_nor_write_the_stations_file(ramp):
    ramp.station.execute("PRAGMA busy_timeout = 0")
    with ramp.book.writing():
        ramp.start()
        with ramp.station:
            assert ramp.station.execute("UPDATE run SET started = 1").rowcount == 1
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            ramp.book.sql("DELETE FROM run")


def test_a_copy_of_the_one_file_holds_the_lots_even_if_the_page_was_killed(ramp, tmp_path):
    ramp.start("Kept")
    with closing(sqlite3.connect(shutil.copy(ramp.records / "lots.sqlite", tmp_path))) as copy:
        assert copy.execute("SELECT name FROM lot").fetchall() == [("Kept",)]


def test_a_book_is_not_used_with_other_records(ramp):
    with ramp.station:
        ramp.station.execute("UPDATE identity SET id = 'other'")
    with pytest.raises(RipelineError, match=r"lots\.sqlite: it belongs with another"):
        Book(ramp.records)


def test_a_lot_from_the_command_line(ramp, ripeline, refusal, tmp_path):
    name, supplier = '=HYPERLINK("x") <b>\x1b[2J', "Aminah'); DROP TABLE lot; --"
    assert "no lot is open" in refusal("lot", "close", ramp.file)
    assert "weight in tonnes" in refusal("lot", "start", ramp.file, "A", "--weight-t", "4200")
    ripeline("lot", "start", ramp.file, name, "--supplier", supplier, "--weight-t", "4,2")
    assert "already open" in refusal("lot", "start", ramp.file, "another")
    ramp.grade("ripe", 3, photo=b"jpeg")
    ramp.grade("unripe", 2)
    assert "(unripe) no longer counts" in ripeline("lot", "undo", ramp.file).stdout
    closed = ripeline("lot", "close", ramp.file).stdout
    assert "75.0%" in closed
    assert "\x1b" not in closed + ripeline("lot", "list", ramp.file).stdout

    text = ripeline("lot", "report", ramp.file, "--csv", "-o", tmp_path / "lot.html").stdout
    rows = {(row["section"], row["name"]): row for row in csv.DictReader(text.splitlines())}
    assert [rows["lot", key]["value"] for key in ("name", "supplier", "weight_t")] == [
        f"'{name}",
        supplier,
        "4.2",
    ]
    assert list(rows["class", "ripe"].values())[3:] == ["3", "75.0", "30.06", "95.44"]
    assert rows["held-out error", "ripe"]["percent"] == "10.0"
    page = (tmp_path / "lot.html").read_text()
    assert "&lt;b&gt;" in page
    assert "data:image/jpeg" in page
    assert json.loads(ripeline("lot", "report", ramp.file, 1, "--json").stdout)["undone"] == 1
    assert "no such lot" in refusal("lot", "report", ramp.file, 2)


def test_a_lot_can_be_started_before_the_stations_first_run(ramp, ripeline):
    shutil.rmtree(ramp.records)
    assert ripeline("lot", "start", ramp.file, "First").stdout == "Lot 1 is open\n"
    assert "First" in ripeline("lot", "close", ramp.file).stdout
