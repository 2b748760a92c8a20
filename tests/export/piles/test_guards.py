"""Other sites, odd names and bad files."""

import os
import shutil

import numpy as np
import pytest
from PIL import Image

from tests.export.piles.drawn import filed, opened


def test_other_sites_can_neither_write_nor_read(pile, folder, truth):
    with opened(pile, folder) as api:
        body = {"labels": {api.unlabelled()[0]["id"]: "ripe"}}
        for headers in (
            {"Origin": "http://example.test"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            assert api.client.post("/api/labels", json=body, headers=headers).status_code == 403
        renamed = {"Host": "example.test", "Origin": "http://example.test"}
        assert api.client.post("/api/labels", json=body, headers=renamed).status_code == 400
        assert api.client.get("/api/pictures/1.jpg", headers=renamed).status_code == 400
        assert api.get("status")["undo"] is None
        with api.client.get("/") as page:
            assert "default-src 'self'" in page.headers["Content-Security-Policy"]


def test_no_file_outside_the_pile_is_served(photos, pile, folder, truth):
    (pile / "link.jpg").symlink_to(photos / "ripe/015.jpg")
    (pile / "linked").symlink_to(photos / "turning")
    with opened(pile, folder) as api:
        status, picture = api.get("status"), api.get("pictures")
        assert (status["fruit"], len(status["notices"])) == (18, 17)
        assert "link.jpg: it is a link to a file outside the pile" in status["notices"][0]
        for address in ("/label/../app.py", "/static/%2e%2e/app.py", "/api/pictures/99.jpg"):
            assert api.client.get(address).status_code == 404

        (pile / picture["name"]).unlink()
        assert "no longer in the pile" in api.client.get(f"/api/pictures/{picture['id']}.jpg").json["error"]
        (pile / picture["name"]).symlink_to(photos / "ripe/015.jpg")
        assert "outside the pile" in api.client.get(f"/api/pictures/{picture['id']}.jpg").json["error"]


def test_names_stay_text_and_make_no_path(photos, pile, folder):
    names = ["=1+1.jpg", "a/same.jpg", "b/same.jpg", os.fsdecode(b"caf\xe9.jpg")]
    for name, photo in zip(names, sorted(photos.glob("ripe/*")), strict=False):
        (pile / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, pile / name)
    with opened(pile, folder) as api:
        fruit = [each for each in api.unlabelled() if each["name"] != names[0]]
        for name in ("../up", "a\\b", ".hidden", "a\nb", " ", "x" * 61, "train"):
            assert "class" in api.refusal("labels", labels={fruit[0]["id"]: name})
        assert "labels" in api.refusal("labels", labels=[1])
        assert "no longer" in api.refusal("labels", labels={999: "ripe"})
        api.label(fruit, lambda _: "@<b>熟'; --")
    assert [*filed(folder).values()] == ["@<b>熟'; --"] * 3
    row = (folder / "machine-proposals.csv").read_text("utf-8").splitlines()[1].split(",")
    assert (row[0], row[6]) == ("'=1+1.jpg", "'@<b>熟'; --")


@pytest.mark.parametrize(
    ("file", "given", "message"),
    [
        (None, "absent", "there is no such folder or video"),
        ("notes.txt", "", "it has no photos or videos"),
        ("line.mp4", "line.mp4", "line.mp4: it is not a video that can be played"),
        ("broken.jpg", "", "broken.jpg: "),
    ],
)
def test_a_pile_with_nothing_to_read_is_refused(pile, folder, refusal, file, given, message):
    pile.mkdir()
    if file:
        (pile / file).write_text("something else")
    assert message in refusal("label", pile / given, "-o", folder, "--no-browser")
    assert not folder.exists()


def test_broken_files_are_named_and_the_rest_are_read(pile, folder, truth):
    for name in ("broken.jpg", "broken.mp4"):
        (pile / name).write_text("something else")
    with opened(pile, folder) as api:
        status = api.get("status")
    assert (status["fruit"], [each.split(":")[0] for each in status["notices"]]) == (
        18,
        ["broken.jpg", "broken.mp4"],
    )


def test_cluttered_photos_are_one_fruit_each_and_taps_say_what_they_need(pile, folder, monkeypatch):
    monkeypatch.setattr("export.piles.sitting.find_spec", lambda name: None)
    pile.mkdir()
    for number in range(3):
        noise = np.random.default_rng(number).integers(0, 255, (12, 16, 3), np.uint8)
        Image.fromarray(noise).resize((160, 120)).save(pile / f"{number}.png")
    with opened(pile, folder) as api:
        assert (api.get("status")["fruit"], api.get("groups")["whole"]) == (3, True)
        assert 'pip install ".[detect]"' in api.refusal("pictures/1/outlines", at=[0.5, 0.5])
        for left in (0.1, 0.5):
            status = api.post("pictures/1/outlines", at=[left, 0.2], to=[left + 0.3, 0.8])
        assert status["fruit"] == 4
