import unicodedata

import pytest

from edge.errors import FileError, RipelineError
from export.datasets.dataset import Layout
from export.datasets.reading import read_training_data


def filed(root, *names):
    """Reading a data set decodes no photo, so each file just holds its own name."""
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    return root


def pairs(*folders):
    return [f"{folder}/{number}.jpg" for folder in folders for number in (1, 2)]


def labels(data, **layout):
    return [sample.label for sample in read_training_data(data, Layout(**layout)).samples]


def test_clutter_is_not_data(tmp_path):
    clutter = [
        ".DS_Store",
        "ripe/._1.jpg",
        "ripe/Thumbs.db",
        "__MACOSX/ripe/._1.jpg",
        ".git/a.png",
        "cover.jpg",
    ]
    assert labels(filed(tmp_path, *pairs("green", "ripe"), *clutter)) == ["green", "green", "ripe", "ripe"]


def test_numbered_classes_keep_their_names_and_their_order(tmp_path):
    names = [str(number) for number in range(1, 11)]
    assert read_training_data(filed(tmp_path, *pairs(*names)), Layout()).classes == names


@pytest.mark.parametrize(
    ("splits", "used"),
    [
        ("train valid test", {"train", "valid"}),
        ("Train val", {"Train"}),
        ("training test other", {"training"}),
    ],
)
def test_the_last_part_of_split_data_is_never_trained_on(tmp_path, splits, used):
    filed(tmp_path, *pairs(*(f"{split}/{name}" for split in splits.split() for name in ("green", "ripe"))))
    dataset = read_training_data(tmp_path, Layout())
    assert dataset.classes == ["green", "ripe"]
    assert {photo.parts[-3] for photo in dataset.photos} == used


def test_case_and_the_way_an_accent_is_stored_make_no_new_class(tmp_path):
    old = filed(tmp_path / "old", *pairs("mûre", "vert"))
    new = filed(tmp_path / "new", unicodedata.normalize("NFD", "Mûre/3.jpg"))
    assert labels([old, new]) == ["mûre", "mûre", "vert", "vert", "mûre"]


def test_classes_that_differ_by_an_accent_are_queried(tmp_path):
    with pytest.raises(FileError, match=r'"mure" and "mûre" differ only in accents'):
        labels(filed(tmp_path, *pairs("mûre", "mure")))


def test_a_photo_in_two_classes_teaches_neither(tmp_path):
    filed(tmp_path, *pairs("green", "ripe"))
    for name in ("green/x.jpg", "ripe/y.jpg"):
        (tmp_path / name).write_text("the same")
    dataset = read_training_data(tmp_path, Layout())
    assert len(dataset.samples) == 4
    assert "x.jpg" in dataset.notes[-1]
    assert "y.jpg" in dataset.notes[-1]


def test_a_later_folder_corrects_an_earlier_one(tmp_path):
    old, new = filed(tmp_path / "old", *pairs("green", "ripe"), "green/3.jpg"), tmp_path / "new"
    (filed(new, "ripe/a.jpg") / "ripe/a.jpg").write_text("green/3.jpg")
    assert labels([old, new]) == ["green", "green", "ripe", "ripe", "ripe"]


def test_too_many_classes_are_refused(tmp_path):
    with pytest.raises(FileError, match="over 1000 classes"):
        labels(filed(tmp_path, *(f"{number}/a.jpg" for number in range(1001))))


def test_an_order_runs_within_each_variety_of_a_cascade(tmp_path):
    filed(tmp_path, *pairs("fuji/ripe", "fuji/unripe", "gala/Ripe", "gala/over"))
    dataset = read_training_data(tmp_path, Layout(order=("unripe", "ripe", "over"), cascade=True))
    assert dataset.classes == ["fuji/unripe", "fuji/ripe", "gala/ripe", "gala/over"]
    assert dataset.steps == [0, 1, 1, 2]


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ({"order": ("green", "rip")}, 'did you mean "ripe"'),
        ({"order": ("green",)}, "list every class"),
        ({"order": ("green", "ripe", "green")}, '"green" once'),
        ({"cascade": True}, "variety/stage"),
        ({"target": "oil"}, "--sensors"),
    ],
)
def test_options_that_do_not_fit_the_folders_are_refused(tmp_path, layout, cause):
    with pytest.raises(RipelineError, match=cause):
        labels(filed(tmp_path, *pairs("green", "ripe")), **layout)


@pytest.fixture
def table(tmp_path):
    rows = [f"{n + 1},{n * 37 % 101},p{n},{'ab'[n // 6]},{n // 4},{n * n}.5,{n % 5}" for n in range(12)]
    (tmp_path / "t.csv").write_text("\n".join(["n,LeafID,note,kind,stage,oil,Brix", *rows]))
    return tmp_path / "t.csv"


def test_serial_numbers_are_not_readings(table):
    dataset = read_training_data(table, Layout(ignore=("OIL",), group="stage"))
    assert (dataset.target, dataset.classes, dataset.sensors) == ("kind", ["a", "b"], ["Brix"])


def test_a_few_whole_numbers_are_classes_and_other_numbers_are_a_quantity(table):
    assert read_training_data(table, Layout(target="stage")).classes == ["0", "1", "2"]
    assert labels(table, target="oil")[:3] == [0.5, 1.5, 4.5]


def test_a_row_with_an_empty_cell_is_left_out_by_number(table):
    table.write_text(table.read_text().replace(",4.5,", ",,"))
    dataset = read_training_data(table, Layout())
    assert len(dataset.samples) == 11
    assert any("rows 4 of t.csv" in note for note in dataset.notes)


def test_an_unclear_target_is_asked_for(table):
    with pytest.raises(FileError, match=r"--target: .*oil"):
        read_training_data(table, Layout(ignore=("kind", "note")))


def test_the_beans_read_as_their_owner_saved_them(data):
    beans = read_training_data(data / "tables" / "dry-beans.csv", Layout())
    assert (len(beans.samples), len(beans.classes), len(beans.sensors)) == (13611, 7, 16)
    assert dict(zip(beans.sensors, beans.samples[0].readings, strict=True))["Perimeter"] == 610.291
