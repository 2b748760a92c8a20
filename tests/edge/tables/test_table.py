from pathlib import Path

import numpy as np
import openpyxl
import pytest

from edge.errors import FileError
from edge.tables import cells
from edge.tables.photo_rows import PhotoRows
from edge.tables.table import read_table

CLEAN = "kind,brix,mass\nripe,12.5,1200\ngreen,9.25,800\nripe,13.125,1450\n"


def table_of(folder, text, encoding="utf-8"):
    (folder / "t.csv").write_bytes(text.encode(encoding))
    return read_table(folder / "t.csv")


def assert_clean(table):
    assert table.texts("kind") == ["ripe", "green", "ripe"]
    assert table.numbers("brix").tolist() == [12.5, 9.25, 13.125]
    assert table.numbers("mass").tolist() == [1200, 800, 1450]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").replace("kind", "KIND"),
        "Harvest, block 4\n\n" + CLEAN,
        "Harvest 2024;;\n;;\n" + CLEAN.replace(",", ";") + ";;\n;;\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\ngreen", "\n\n,,\ngreen") + "Total,34.875,3450\n",
        CLEAN.replace("\n", ",\n"),
        ",kind,brix,mass\n0,ripe,12.5,1200\n1,green,9.25,800\n2,ripe,13.125,1450\n",
        "mass,kind,brix\n1200,ripe,12.5\n800,green,9.25\n1450,ripe,13.125\n",
        'kind,brix,mass\nripe,12.5,"1,200"\ngreen,9.25,800\nripe,13.125,"1,450"\n',
        "kind;brix;mass\nripe;12,5;1.200\ngreen;9,25;800\nripe;13,125;1\u00a0450\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    assert_clean(table_of(tmp_path, text))


def test_a_workbook_with_a_title_reads_like_a_clean_table(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Harvest"], [], ["kind", "brix", "mass"], ["ripe", 12.5, 1200], ["green", "9,25", 800]]
    for row in [*rows, ["ripe", 13.125, 1450]]:
        book.active.append([None, *row])
    book.save(tmp_path / "t.XLSX")
    table = read_table(tmp_path / "t.XLSX")
    assert_clean(table)
    assert table.lines == [4, 5, 6]


@pytest.mark.parametrize("cell", ["", "n/a", "NaN", "#DIV/0!"])
def test_an_empty_cell_is_not_a_zero(tmp_path, cell):
    assert np.isnan(table_of(tmp_path, CLEAN.replace("9.25", cell)).numbers("brix")).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows"),
        ("kind,brix,mass\n", "no rows"),
        (CLEAN.replace("9.25", "about 9"), 'row 3: "about 9" in column "brix"'),
        (CLEAN.replace("9.25", "1e400"), "row 3: .* not a usable number"),
        ("kind;brix\nripe;1,200\ngreen;3,400\n", 'row 2: "1,200" .* thousands or a decimal'),
        (CLEAN.replace(".", ","), "row 2 has more cells than the header"),
        (CLEAN.replace("mass", "Brix"), 'two columns are headed "Brix"'),
        (CLEAN.partition("\n")[2], "both a heading and a value"),
        (CLEAN.replace("kind", "madurez é"), "not UTF-8"),
        (CLEAN.replace("brix", "brics"), 'no column "brix"; did you mean "brics"'),
    ],
)
def test_what_is_unclear_is_named(tmp_path, text, cause):
    with pytest.raises(FileError, match=cause):
        table_of(tmp_path, text, "cp1252").numbers("brix")


def test_a_broken_workbook_and_a_huge_table_are_refused(tmp_path, monkeypatch):
    (tmp_path / "t.xlsx").write_text(CLEAN)
    with pytest.raises(FileError, match="not a whole workbook"):
        read_table(tmp_path / "t.xlsx")
    monkeypatch.setattr(cells, "MAX_BYTES", 10)
    with pytest.raises(FileError, match="over the limit"):
        table_of(tmp_path, CLEAN)


def test_photos_find_their_rows_however_the_names_were_typed(tmp_path):
    table = table_of(
        tmp_path, "brix,photo\n1,C:\\old\\green\\001.jpg\n2,ripe/001.JPG\n3,Ne\u0301flier\n4,7\n"
    )
    photos = [Path(name) for name in ("ripe/001.jpg", "green/001.jpg", "ripe/néflier.png", "ripe/007.jpg")]
    rows = PhotoRows(table, photos)
    assert [rows.row_of(photo) for photo in photos] == [1, 0, 2, 3]


@pytest.mark.parametrize("text", ["n,name\n1,2.jpg\n2,1.jpg\n", "n,photo\n1,2\n2,1\n"])
def test_numbered_photos_are_not_joined_to_a_column_of_other_numbers(tmp_path, text):
    assert PhotoRows(table_of(tmp_path, text), [Path("1.jpg"), Path("2.jpg")]).row_of(Path("1.jpg")) == 1


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a.jpg", "b.jpg"], "could mean this or another"),
        (["green/a.jpg", "b.jpg"], "has no row"),
        (["ripe/a.jpg", "ripe/a"], "rows 2 and 3"),
    ],
)
def test_a_photo_never_takes_another_photos_row(tmp_path, names, cause):
    table = table_of(tmp_path, "photo,brix\n" + "".join(f"{name},1\n" for name in names))
    with pytest.raises(FileError, match=cause):
        PhotoRows(table, [Path("ripe/a.jpg"), Path("green/a.jpg")]).row_of(Path("ripe/a.jpg"))


NIR = np.random.default_rng(0).normal(12, 2, (20, 2)).round(2)


def figures(label, values):
    return f"{label},{values[0]:.2f},{values[1]:.2f}\n"


FRUIT = "name,a,b\n" + "".join(figures(f"f{n}", row) for n, row in enumerate(NIR))


@pytest.mark.parametrize(
    "labels",
    [
        ("Total", "Average", "SD", "Max"),
        ("Summe", "Mittelwert", "Abweichung", "Größtes"),
        ("合计", "平均"),
        ("",),
    ],
)
def test_rows_that_sum_up_the_others_are_known_by_their_figures(tmp_path, labels):
    statistics = NIR.sum(axis=0), NIR.mean(axis=0), NIR.std(axis=0, ddof=1), NIR.max(axis=0)
    table = table_of(tmp_path, FRUIT + "".join(map(figures, labels, statistics)))
    assert table.numbers("a").tolist() == NIR[:, 0].tolist()
    assert table.summaries == list(range(22, 22 + len(labels)))


def test_each_block_may_have_its_own_average(tmp_path):
    blocks = [
        [*(figures("ripe", row) for row in block), figures("Average", block.mean(axis=0))]
        for block in NIR.reshape(4, 5, 2)
    ]
    assert table_of(tmp_path, "kind,a,b\n" + "".join(map("".join, blocks))).summaries == [7, 13, 19, 25]


@pytest.mark.parametrize(
    "last", ["average,15.5,9.1\n", "average,15.5,9.1\naverage,12,12\n", "Bramley,12.5,11\n"]
)
def test_a_last_row_that_is_a_fruit_stays(tmp_path, last):
    assert len(table_of(tmp_path, FRUIT + last).lines) == 20 + last.count("\n")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("12.5 g|9g|10|n/a", [12.5, 9, 10, np.nan]),
        ("12,5 °Bx|9,25 °Bx", [12.5, 9.25]),
        ("3 días|12 días", [3, 12]),
        ("12|-999|14|9999", [12, np.nan, 14, np.nan]),
        ("(1.5)|2.25-|3", [-1.5, -2.25, 3]),
        ("-999.0", [np.nan]),
        ("850|999|-60|-99", [850, 999, -60, -99]),
    ],
)
def test_units_and_stand_ins_for_missing_values(tmp_path, cells, numbers):
    table = table_of(tmp_path, "kind;x\n" + "".join(f"ripe;{cell}\n" for cell in cells.split("|")))
    np.testing.assert_equal(table.numbers("x"), numbers)


def test_a_column_in_two_units_is_refused(tmp_path):
    with pytest.raises(FileError, match=r'row 4: "1.2 kg" .* not a number in g'):
        table_of(tmp_path, "kind,mass\na,900 g\nb,850 g\nc,1.2 kg\n").numbers("mass")


def test_a_stray_cell_far_down_a_workbook_is_refused_before_the_sheet_is_opened(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "kind", "x"  # opening this would take 500 GB
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(FileError, match="row 1048576 and column 16384"):
        read_table(tmp_path / "t.xlsx")
