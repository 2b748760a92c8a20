"""What is shown, what is kept, and what `train` is given."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from edge.errors import FileError
from edge.simulation.belt import DrawnBelt
from edge.simulation.drawing import SKINS, DrawnFruit
from edge.vision.photos import read_photo
from edge.vision.plain import cut_out
from export.annotations.reading import Annotations
from export.datasets.dataset import Layout
from export.datasets.groups import fruit_names
from export.datasets.reading import read_training_data
from export.jobs.train import train
from export.piles.contents import FruitView, box_points
from export.piles.decisions import Action
from export.piles.proposing import gain_from_doubling
from export.piles.sitting import Sitting
from tests.export.piles.drawn import TRAY_PLACES, contents, draw_tray, filed, opened

STAGES = ["unripe", "turning", "ripe"]


def test_stages_train_in_their_order_and_proposals_stay_the_machines(pile, folder, truth):
    before = contents(pile)
    with opened(pile, folder) as api:
        along = api.get("stages")["fruit"]
        assert [truth[each["name"]] for each in along] == [name for name in STAGES for _ in range(6)]
        api.post("labels", labels={each["id"]: truth[each["name"]] for each in along[::2]}, order=STAGES)
        proposed = {each["name"]: each["proposed"] for each in api.get("proposals")["fruit"]}
    assert proposed == {each["name"]: truth[each["name"]] for each in along[1::2]}
    assert filed(folder) == {each["name"]: truth[each["name"]] for each in along[::2]}
    with (folder / "machine-proposals.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["file"]: row["proposed"] for row in rows if row["by"] == "machine"} == proposed

    card = train(folder, folder / "model.onnx", "handcrafted").card
    assert (card.classes, card.ordered, card.scores["samples"]) == (STAGES, True, 9)
    assert contents(pile) == before


def test_a_mistaken_label_is_shown_until_it_has_had_a_second_look(pile, folder, truth):
    with opened(pile, folder) as api:
        fruit = api.get("stages")["fruit"]
        api.label(fruit, lambda each: "ripe" if each is fruit[0] else truth[each["name"]])
        doubted = api.get("labels")["mistaken"]
        assert (doubted[0]["id"], doubted[0]["proposed"]) == (fruit[0]["id"], "unripe")
        api.label(doubted, lambda each: each["label"])
        assert api.get("labels")["mistaken"] == []


def test_every_action_can_be_undone_and_redone_after_a_restart(pile, folder, truth):
    with opened(pile, folder) as api:
        first, second, third, *_ = api.unlabelled()
        api.label([first, second, third], lambda _: "Ripe")
        api.label([second], lambda _: "")
        api.post("remove", fruit=[third["id"]])
        api.post("rename", old="Ripe", new="mûr")
    assert filed(folder) == {first["name"]: "mûr"}
    assert [each.name for each in (folder / "photos").iterdir()] == ["mûr"]

    with opened(pile, folder) as api:
        assert [api.post("undo")["fruit"] for _ in range(3)] == [17, 18, 18]
    assert filed(folder) == {each["name"]: "Ripe" for each in (first, second, third)}

    with opened(pile, folder) as api:
        assert api.post("redo")["left_out"] == 1
        assert api.label([third], lambda _: " ripe")["classes"][0]["count"] == 2
        assert "nothing to redo" in api.refusal("redo")


def test_the_users_own_files_and_the_last_copy_of_a_photo_are_kept(pile, folder, truth):
    with opened(pile, folder) as api:
        first, second, *_ = api.unlabelled()
        api.label([first], lambda _: "ripe")
    (folder / "photos/ripe" / second["name"]).write_text("mine")
    (pile / first["name"]).rename(away := pile.parent / "away.jpg")

    with opened(pile, folder) as api:
        assert f"{first['name']}: it is no longer in the pile" in api.get("status")["notices"][0]
        api.label([second], lambda _: "ripe")
    assert (folder / "photos/ripe" / second["name"]).read_text() == "mine"
    assert (folder / "photos/ripe" / first["name"]).read_bytes() == away.read_bytes()
    assert len(filed(folder)) == 3

    away.rename(pile / first["name"])
    with opened(pile, folder) as api:
        assert api.get("status")["classes"][0]["count"] == 2


def test_labels_outlast_a_change_of_recipe(pile, folder, truth):
    with opened(pile, folder) as api:
        api.label(api.unlabelled(), lambda each: truth[each["name"]])
    Sitting(pile, folder, "plain").close()  # before much has been measured anew
    assert filed(folder) == truth
    with opened(pile, folder, "plain") as api:
        assert (api.get("status")["fruit"], api.get("status")["unlabelled"]) == (18, 0)


def test_several_fruit_in_a_photo_are_filed_one_by_one_and_a_tap_adds_a_missed_one(pile, folder):
    draw_tray(pile / "tray.png", small_at=(0.42, 0.42))
    with opened(pile, folder) as api:
        picture = api.get("pictures")
        middles = sorted(np.mean(each["points"], axis=0).tolist() for each in picture["outlines"])
        assert np.allclose(middles, TRAY_PLACES, atol=0.04)
        address = f"pictures/{picture['id']}/outlines"
        assert "nothing there" in api.refusal(address, at=[0.9, 0.9])
        assert api.post(address, at=[0.42, 0.42])["fruit"] == 4
        added = api.get("pictures")["outlines"][-1]
        assert np.ptp(added["points"], axis=0) * (360, 240) == pytest.approx([24, 24], abs=5)
        api.client.delete(f"/api/{address}/{added['id']}")
        api.label(api.unlabelled(), lambda _: "tomato")
    assert [len(cut_out(read_photo(photo).rgb)) for photo in folder.glob("photos/*/*")] == [1, 1, 1]
    assert not (folder / "scenes").exists()  # or training would need PyTorch


@pytest.mark.parametrize("troubles", [{}, {"lanes": 2, "direction": "up", "touching": 0.3, "shadow": 0.2}])
def test_a_fruit_in_a_video_appears_once_and_its_views_stay_together(tmp_path, folder, troubles):
    belt = DrawnBelt(6, **troubles)
    belt.film(tmp_path / "line.mp4")
    with opened(tmp_path / "line.mp4", folder) as api:
        fruit = api.unlabelled()
        assert (len(fruit), min(len(each["views"]) for each in fruit) >= 4) == (6, True)
        middle = f"/api/pictures/{fruit[0]['picture']}/outlines/{fruit[0]['id']}"
        assert api.client.delete(middle).json["fruit"] == api.post("undo")["fruit"] == 6
        api.label(fruit, lambda each: "ab"[fruit.index(each) % 2])
    dataset = read_training_data(folder / "photos", Layout())
    assert (len(dataset.samples), len(set(fruit_names(dataset)))) == (24, 6)


def test_views_that_capture_took_are_one_fruit(photos, pile, folder):
    pile.mkdir()
    for number, photo in enumerate(sorted(photos.glob("ripe/*"))[:4]):
        shutil.copy(photo, pile / f"sitting_fruit{number // 2}_view{number % 2}_calibrated.jpg")
    with opened(pile, folder) as api:
        assert api.label(api.unlabelled(), lambda _: "ripe")["fruit"] == 2
    assert sorted(filed(folder)) == sorted(each.name for each in pile.iterdir())


def test_scene_labels_hold_no_proposal_and_are_the_machines_until_checked(pile, folder):
    for number in range(2):
        draw_tray(pile / f"{number}.png", number)
    with opened(pile, folder) as api:
        found = api.sitting.pile
        found.act(Action(words="find the rest", by_taps=True, search=1))
        for picture in found.in_order():
            boxes = [box_points(x - 0.13, y - 0.2, x + 0.13, y + 0.2) for x, y in TRAY_PLACES]
            views = [FruitView(points, "teachers", search=1) for points in boxes]
            found.measurer.measure(views, found.source.pixels(picture))
            found.add([(picture, views)], search=1)
        first = api.get("pictures?place=0")
        api.label(first["outlines"][:2], lambda each: STAGES[first["outlines"].index(each)])
        api.post(f"pictures/{first['id']}/check")
        assert len(api.get("proposals")["fruit"]) == 4
    scenes = Annotations(folder / "scenes").for_training().photos
    assert [(each.by_machine, each.names, len(each.boxes)) for each in scenes] == [
        (False, STAGES[:2], 3),
        (True, [], 3),
    ]
    assert scenes[0].xyxy[0] == pytest.approx([25.2, 24, 118.8, 120], abs=0.1)


def test_the_most_doubtful_fruit_is_proposed_first(pile, folder, truth):
    rgb = np.full((160, 160, 3), 235, np.uint8)
    between = np.mean([SKINS["turning"], SKINS["ripe"]], axis=0)
    DrawnFruit.random(between, np.random.default_rng(0)).paint(rgb, 80, 80, 100)
    Image.fromarray(rgb).save(pile / "between.jpg")
    with opened(pile, folder) as api:
        clear = [each for each in api.get("stages")["fruit"] if each["name"] in truth]
        api.label([each for place, each in enumerate(clear) if place % 3], lambda each: truth[each["name"]])
        proposed = [each["name"] for each in api.get("proposals")["fruit"]]
    assert (proposed[0], len(set(proposed))) == ("between.jpg", 7)


def test_more_labels_help_while_they_are_few_for_the_task():
    def gain(count):
        rng, labels = np.random.default_rng(0), np.arange(count) % 2
        places = 0.02 * (rng.normal(0, 1, (count, 100)) + 0.3 * labels[:, None])
        return gain_from_doubling(places, labels, 2)

    assert gain(20) is None
    assert gain(60).is_clear
    assert gain(3000).is_spent


def test_folders_that_are_not_this_piles_are_left_alone(photos, pile, folder, truth, refusal):
    def refused(given, output):
        return refusal("label", given, "-o", output, "--recipe", "handcrafted", "--no-browser")

    assert "only read" in refused(pile, pile / "labels")
    assert "holds other files" in refused(pile, photos)
    with opened(pile, folder):
        assert "another `ripeline label`" in refused(pile, folder)
    assert "another pile" in refused(photos, folder)
    assert "no fruit in it has a class" in refusal("train", folder)

    with closing(sqlite3.connect(folder / "labels.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "newer format" in refused(pile, folder)
    (folder / "ripeline-labels.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(FileError, match="newer Ripeline"):
        train(folder, folder / "model.onnx")
