from dataclasses import replace

import pytest

from edge.model.grader import Grader
from edge.simulation.belt import DrawnBelt
from tests.export.finders.colour_detector import colour_detector

BELT = DrawnBelt(8, 500, size_px=(320, 120), mm_per_px=1, diameters_mm=(46, 50), colour=(90, 100, 130))


@pytest.mark.parametrize("changes", [{}, {"stops": ((0.8, 1.5),)}, {"direction": "up", "touching": 0.5}])
def test_a_detector_finds_and_grades_the_fruit(sort, tmp_path, changes):
    belt = replace(BELT, **changes)
    (tmp_path / "detector.onnx").write_bytes(colour_detector(belt.picture(0).shape[1::-1], diameter=48))
    run = sort(belt, grader=Grader(tmp_path / "detector.onnx"))
    assert [fruit.label for fruit in run.fruit] == [fruit.label for fruit in belt.passengers]
    assert run.errors_mm == pytest.approx([0] * 8, abs=10)


def test_a_model_of_whole_photos_is_shown_each_fruit_with_a_little_belt(sort, model):
    grader, shown = Grader(model), []
    grader.card = grader.card.model_copy(update={"crop": replace(grader.card.crop, masked=False)})
    grader.look = lambda rgb, find: shown.append(find) or Grader.look(grader, rgb, find)
    run = sort(BELT, grader=grader, views=1)
    assert [find.mask for find in shown] == [None] * 8
    assert [find.box.height for find in shown] == pytest.approx(
        [1.2 * f.diameter_mm for f in run.fruit], abs=3
    )
