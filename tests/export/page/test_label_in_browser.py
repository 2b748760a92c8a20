"""The page of `label`, in real Chromium."""

import shutil
from dataclasses import replace

import numpy as np
import psutil
import pytest
from selenium.webdriver import Keys

from edge import Grader
from edge.vision.photos import read_photo
from export.annotations.writing import write_boxes
from export.labelling.workspace import Workspace
from export.piles.sitting import Sitting
from tests.edge.page.phone import CHROMIUM, DRIVER
from tests.export.finders.colour_detector import CLASSES, draw_piles
from tests.export.page.desk import LAPTOP, TABLET, Desk, labelling, served
from tests.export.piles.drawn import contents, filed, mix

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs chromium and chromedriver")

ODD_FILE, ODD_CLASS = "<img src=x onerror=alert(1)>.jpg", "<i>ripe & 'red'"


@pytest.fixture
def desk(request, tmp_path):
    desk = Desk(tmp_path, *getattr(request, "param", LAPTOP))
    yield desk
    errors = desk.script_errors()
    desk.browser.quit()
    assert errors == []


def test_a_mixed_pile_becomes_a_model_by_keyboard_and_a_kill_loses_nothing(photos, tmp_path, desk):
    pile, folder = tmp_path / "pile", tmp_path / "labels"
    truth = mix(photos, pile, per_class=14)
    shutil.copy(photos / "ripe/014.jpg", pile / ODD_FILE)
    truth[ODD_FILE] = "ripe"
    names, before = {"unripe": "unripe", "turning": "turning", "ripe": ODD_CLASS}, contents(pile)
    with labelling(pile, "-o", folder, "--recipe", "handcrafted") as page:
        assert [each.laddr.ip for each in psutil.Process(page.pid).net_connections()] == ["127.0.0.1"]
        desk.browser.get(page.address)
        desk.shows(len(truth), ".tile")
        groups = [{truth[file] for file in group} for group in desk.files_in("section")]
        assert {len(group) for group in groups} == {1}
        desk.press(Keys.ENTER)
        for number, (name,) in enumerate(groups):
            if {name} not in groups[:number]:
                desk.press(names[name], Keys.ENTER)
                desk.shows(number + 1, f"section:nth-of-type(-n + {number + 1}):not(:focus-within)")
            else:
                desk.press(Keys.TAB, Keys.TAB)
        desk.snap("label-groups")
        labelled = desk.count(".labelled")
        assert labelled < len(truth)

    with served(Sitting(pile, folder, "handcrafted")) as address:
        desk.browser.get(address)
        desk.sees(f"{labelled} of {len(truth)} fruit labelled", "header")
        desk.sees("Check the proposals")
        desk.press(Keys.RIGHT, "x")
        desk.shows(1, ".left-out")
        desk.press("z")
        desk.shows(0, ".left-out")
        desk.snap("label-proposals")
        while labelled < len(truth):
            first, labelled = desk.find(".tile"), labelled + desk.count(".tile")
            desk.press(Keys.ENTER)
            desk.until(lambda first=first: first not in desk.all(".tile"))
        desk.sees("Every fruit has a label")
        desk.press("t")
        desk.sees("Train a model")
        desk.press(Keys.ENTER)
        desk.wait_for("iframe")
        assert desk.count("main i, main img, footer i") == 0
        desk.browser.switch_to.frame(desk.find("iframe"))
        desk.sees(ODD_CLASS, "body")

    assert filed(folder) == {file: names[name] for file, name in truth.items()}
    assert contents(pile) == before
    grader = Grader(folder / "model.onnx")
    for name, typed in names.items():
        assert [each.label for each in grader.grade(read_photo(photos / name / "015.jpg").rgb)] == [typed]


@pytest.mark.parametrize("desk", [TABLET], indirect=True)
def test_sliders_cut_the_stages_on_a_tablet(photos, tmp_path, desk):
    truth = mix(photos, tmp_path / "pile", per_class=8)
    for file in [file for file, name in truth.items() if name == "unripe"][:4]:
        (tmp_path / "pile" / file).unlink()
        del truth[file]
    with served(Sitting(tmp_path / "pile", tmp_path / "labels", "handcrafted")) as address:
        desk.browser.get(f"{address}#stages")
        desk.sees("Cut the stages")
        for slider, steps in zip(desk.all(".scale input"), (3, 1), strict=True):
            slider.send_keys(Keys.LEFT * steps)
        odd = desk.all(".tile")[-1]
        truth[odd.get_attribute("title")] = "rotten"
        odd.click()
        desk.tap("New class…")
        desk.press("rotten", Keys.ENTER)
        desk.shows(1, ".labelled")
        desk.snap("label-stages")
        desk.tap("Save the stages")
        desk.sees("Every fruit has a label")
        desk.tap("Labels")
        desk.sees("Your labels")
        desk.snap("label-labels")
    assert filed(tmp_path / "labels") == truth


def test_the_queue_of_annotate_is_corrected_in_the_page(tmp_path, desk):
    drawn, rounds = draw_piles(tmp_path / "drawn", 2, 0, "tray"), Workspace(tmp_path / "rounds")
    rounds.save()
    proposed = [replace(each, by_machine=True) for each in drawn]
    write_boxes(rounds.round_folder(0) / "review", proposed, CLASSES, "voc")
    corners = drawn[0].xyxy.reshape(-1, 2, 2) / drawn[0].size_wh
    with served(Sitting(rounds.folder, None, "handcrafted")) as address:
        desk.browser.get(address)
        desk.shows(len(corners), "polygon")
        desk.tap_at(*corners[0].mean(axis=0))
        desk.shows(len(corners) - 1, "polygon")
        desk.tap_at(*corners[0, 0], to=corners[0, 1])
        desk.shows(len(corners), "polygon")
        desk.tap("This picture is right")
        desk.sees("has no class yet", "#toast")
        desk.tap("New class…")
        desk.press("rotten", Keys.ENTER)
        desk.sees("rotten", "#classes")
        desk.tap_at(*corners[0].mean(axis=0))
        desk.sees("rotten", ".picture")
        desk.snap("label-queue")
        desk.tap("This picture is right")
        desk.sees("2 of 2")
    [corrected] = rounds.corrections({})
    assert (corrected.photo.stem, corrected.names) == ("tray0", [*drawn[0].names[1:], "rotten"])
    assert corrected.xyxy == pytest.approx(np.roll(drawn[0].xyxy, -1, axis=0), abs=2)
