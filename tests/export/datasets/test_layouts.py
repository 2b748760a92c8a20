"""Photos and their classes, filed as archives and labelling tools leave them."""

import pytest

from edge.errors import FileError
from edge.model.card import Card
from export.datasets.dataset import Layout
from export.datasets.reading import read_test_data, read_training_data

CLASSES = ["green", "green", "ripe", "ripe"]
CARD = Card(task="classify", classes=["green", "ripe"])


def lay(root, *patterns, **tables):
    """Four photos for each pattern. Reading decodes none, so each just holds its own name."""
    files = {name.format(c=c, n=n): None for name in patterns for n, c in enumerate(CLASSES)} | tables
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text or str(root / name))
    return root


def rows(header, pattern):
    lines = (
        pattern.format(c=c, n=n, green=int(c == "green"), ripe=int(c == "ripe"))
        for n, c in enumerate(CLASSES)
    )
    return "\n".join([header, *lines])


def labels(data, **layout):
    return [sample.label for sample in read_training_data(data, Layout(**layout)).samples]


LABELS, TICKS = rows("file,class", "{n}.jpg,{c}"), rows("filename, green, ripe", "{n}.jpg, {green}, {ripe}")
UNSPLIT = {
    "a wrapper": (["archive/Fruit Set/{c}/{n}.jpg"], {}),
    "a wrapper, and trees": (["images/{c}/tree-{n}/1.jpg"], {}),
    "a table": (["{n}.jpg"], {"labels.csv": LABELS}),
    "a table above": (["set/images/{n}.jpg"], {"set/x.tsv": rows("foto\tancho\tmadurez", "{n}\t640\t{c}")}),
    "a table across days": (
        ["monday/0.jpg", "friday/1.jpg", "monday/2.jpg", "friday/3.jpg"],
        {"x.csv": LABELS},
    ),
    "a table aside": (["images/{n}.jpg"], {"meta/x.csv": rows("file,stage,bruised,note", "{n}.jpg,{c},0,")}),
    "a stale table": (["{c}/{n}.jpg"], {"labels.csv": LABELS.replace("1.jpg,green", "1.jpg,ripe")}),
    "ticks": (["{n}.jpg"], {"_classes.csv": TICKS}),
    "crosses": (["{n}.jpg"], {"a.csv": TICKS.replace(", 0", ",").replace(", 1", ",x")}),
    "names": (["{c}_{n}.jpg"], {}),
    "names in a wrapper": (["all/{c} ({n}).JPG"], {}),
    "names after a camera's": (["IMG_004{n}-{c}.jpg"], {}),
    "names from Roboflow": (["{c}-{n}_jpg.rf.0a1b2c3d4e{n}.jpg"], {}),
}


@pytest.mark.parametrize(("patterns", "tables"), UNSPLIT.values(), ids=UNSPLIT)
def test_each_layout_gives_the_same_classes(tmp_path, patterns, tables):
    lay(tmp_path, *patterns, **tables)
    for dataset in (read_training_data(tmp_path, Layout()), read_test_data(tmp_path, CARD)):
        assert [each.label for each in sorted(dataset.samples, key=lambda each: each.photo.name)] == CLASSES
        assert "read 4 photos" in dataset.notes[0]


SPLIT = {
    "wrapped": (["a/b/Training Set/{c}/{n}.jpg", "a/b/Test Set/{c}/t{n}.jpg"], {}),
    "doubled": (
        ["seg_train/seg_train/{c}/{n}.jpg", "seg_test/seg_test/{c}/t{n}.jpg", "seg_pred/{n}.jpg"],
        {},
    ),
    "in Spanish": (["entrenamiento/{c}/{n}.jpg", "validación/{c}/t{n}.jpg"], {}),
    "within each class": (["{c}/train/{n}.jpg", "{c}/test/t{n}.jpg"], {}),
    "by ticks": (
        ["train/{n}.jpg", "valid/t{n}.jpg"],
        {"train/_classes.csv": TICKS, "valid/_classes.csv": TICKS.replace("\n", "\nt")},
    ),
    "by tables": (
        ["images/{n}.jpg", "images/t{n}.jpg"],
        {"train.csv": LABELS, "test.csv": LABELS.replace("\n", "\nt")},
    ),
    "by a column": (
        ["{n}.jpg", "t{n}.jpg"],
        {"x.csv": rows("file,stage,set", "{n},{c},train\nt{n},{c},test")},
    ),
}


@pytest.mark.parametrize(("patterns", "tables"), SPLIT.values(), ids=SPLIT)
def test_splits_of_any_usual_name_are_kept_apart(tmp_path, patterns, tables):
    lay(tmp_path, *patterns, **tables)
    for dataset, mark in (
        (read_training_data(tmp_path, Layout()), ""),
        (read_test_data(tmp_path, CARD), "t"),
    ):
        assert [(each.photo.stem, each.label) for each in dataset.samples] == [
            (f"{mark}{n}", name) for n, name in enumerate(CLASSES)
        ]


def test_a_table_of_labels_may_be_given_in_any_way(tmp_path):
    table = lay(tmp_path, "{n}.jpg", **{"labels.csv": LABELS}) / "labels.csv"
    assert labels(table) == labels(tmp_path, sensors=table) == labels(tmp_path, target="class") == CLASSES


def test_what_a_table_leaves_unlabelled_is_counted_and_named(tmp_path):
    lay(
        tmp_path,
        "{n}.jpg",
        "both.jpg",
        "absent.jpg",
        **{"_classes.csv": f"{TICKS}\nboth.jpg, 1, 1\ngone.jpg, 1, 0"},
    )
    notes = " ".join(read_training_data(tmp_path, Layout()).notes)
    assert "Left out 2 with no one label from _classes.csv: absent.jpg, both.jpg" in notes
    assert "1 rows whose photos are missing, such as row 7" in notes


def test_a_lone_folder_that_is_known_as_a_class_is_no_wrapper(tmp_path):
    old, new = lay(tmp_path / "old", "set/{c}/{n}.jpg"), lay(tmp_path / "new", "ripe/tree-{n}/{c}_1.jpg")
    assert labels([old, new]) == CLASSES + ["ripe"] * 4
    assert [each.label for each in read_test_data(new, CARD).samples] == ["ripe"] * 4
    with pytest.raises(FileError, match='"rotten" may be a class or may hold classes'):
        labels([old / "set", lay(tmp_path / "more", "rotten/tree-{n}/1.jpg")])


def test_a_class_or_a_subfolder_may_be_called_test(tmp_path):
    assert set(labels(lay(tmp_path, "{c}/{n}.jpg", "test/{n}.jpg", "ripe/training/{n}.jpg"))) == {
        *CLASSES,
        "test",
    }


@pytest.mark.parametrize(
    ("patterns", "tables", "cause"),
    [
        (["IMG_{n}.jpg", "DSC0{n}.jpg"], {}, "no class folders"),
        (["train/{n}.jpg", "test/{n}.jpg"], {}, "no class folders"),
        (["valid/{c}/{n}.jpg", "test/{c}/{n}.jpg"], {}, "only a val and a test split"),
        (["{n}.jpg"], {"a.csv": LABELS, "b.csv": LABELS.replace("ripe", "over")}, "label 2.jpg differently"),
        (["{n}.jpg"], {"a.csv": rows("file,class,xmin", "{n}.jpg,{c},5")}, "it lists boxes"),
    ],
)
def test_classes_are_not_made_up(tmp_path, patterns, tables, cause):
    with pytest.raises(FileError, match=cause):
        labels(lay(tmp_path, *patterns, **tables))
