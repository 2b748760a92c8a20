import random
import sqlite3
from contextlib import closing

import pytest

from edge.lots.grades import correct
from edge.lots.schema import BOOK
from edge.records import salvage
from edge.records.database import RECORDS
from edge.records.leaves import PAGE_BYTES
from edge.records.salvage import make_sound
from tests.edge.lots.ramp import NOON, Ramp

SCHEMAS = pytest.mark.parametrize("schema", [RECORDS, BOOK], ids=lambda schema: schema.file_name)


@pytest.fixture
def records(tmp_path):
    """With a row in every table, and photos that spill over several pages."""
    ramp, noise = Ramp(tmp_path), random.Random(0)
    ramp.start(weight_t=4)
    ramp.grade("ripe", 600, diameter_mm=60, shot=1)
    for size in (10, 4000, 30_000):
        correct(ramp.book, ramp.grade("unripe", photo=noise.randbytes(size)), "ripe", NOON)
    ramp.close()
    with ramp.station, ramp.book.writing():
        ramp.station.execute("INSERT INTO ticket VALUES (NULL, 'key', NULL, 1)")
        ramp.book.sql("INSERT INTO written_off VALUES ('lot', 1)")
        ramp.book.sql("INSERT INTO notice VALUES (NULL, 0, 'words', '', 0)")
        ramp.book.sql("INSERT INTO reply VALUES (NULL, 'key', 'request', 200, '{}')")
    ramp.book.close()
    ramp.station.close()
    return ramp.records


def contents(path):
    with closing(sqlite3.connect(path)) as file:
        tables = [name for (name,) in file.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: set(file.execute(f"SELECT rowid, * FROM {name}")) for name in tables}


def overwrite(path, page, content=bytes(PAGE_BYTES)):
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE_BYTES)
        file.write(content)


@SCHEMAS
def test_with_the_header_gone_every_row_of_every_table_comes_back(records, schema):
    before = contents(path := records / schema.file_name)
    assert all(before.values())
    overwrite(path, 1)
    ruined = path.read_bytes()
    make_sound(records, [schema])
    assert contents(path) == before
    assert (records / "damaged-1" / schema.file_name).read_bytes() == ruined


@SCHEMAS
@pytest.mark.parametrize(
    "filler", [bytes(PAGE_BYTES), b"\r" + random.Random(1).randbytes(PAGE_BYTES - 1)], ids=["zeros", "noise"]
)
def test_any_ruined_page_costs_at_most_its_own_rows_and_invents_none(records, schema, filler):
    before, whole = contents(path := records / schema.file_name), path.read_bytes()
    for page in range(1, len(whole) // PAGE_BYTES + 1):
        path.write_bytes(whole)
        overwrite(path, page, filler)
        make_sound(records, [schema])
        after = contents(path)
        assert all(
            after[name] <= before[name] for name in before if name != "photo"
        )  # a blob has no checksum
        assert sum(len(before[name] - after[name]) for name in before) <= PAGE_BYTES // 30


def test_a_salvage_that_is_cut_off_is_finished_by_the_next(records, monkeypatch):
    before = contents(path := records / RECORDS.file_name)
    overwrite(path, 1)
    for step in ("rows_in", "set_aside"):
        with monkeypatch.context() as patch:
            patch.setattr(salvage, step, lambda _: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                make_sound(records, [RECORDS])
    make_sound(records, [RECORDS])
    assert contents(path) == before
