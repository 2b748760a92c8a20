import csv
from collections import Counter

from edge.simulation.belt import DrawnBelt


def test_the_demo_sorts_every_drawn_fruit(ripeline, tmp_path, monkeypatch):
    monkeypatch.setattr("export.demo.FRUIT", 6)
    result = ripeline("demo", "-o", tmp_path)
    assert "drawings, not photos" in result.stdout
    assert str(tmp_path / "model.html") in result.stdout
    rows = csv.DictReader(ripeline("report", tmp_path / "station.toml", "--csv").stdout.splitlines())
    assert Counter(row["label"] for row in rows) == Counter(fruit.label for fruit in DrawnBelt(6).passengers)


def test_the_demo_leaves_other_peoples_folders_alone(refusal, tmp_path):
    (tmp_path / "model.onnx").write_text("a season's work")
    assert "holds other files" in refusal("demo", "-o", tmp_path)
    assert (tmp_path / "model.onnx").read_text() == "a season's work"
