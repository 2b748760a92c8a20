"""Piles of drawn fruit, and the page's API without a browser."""

import shutil
from contextlib import contextmanager

import numpy as np
from PIL import Image

from edge.simulation.drawing import SKINS, DrawnFruit
from export.page.app import create_app
from export.piles.sitting import Sitting

TRAY_PLACES = (0.2, 0.3), (0.5, 0.7), (0.8, 0.35)


def mix(photos, pile, per_class=16):
    """Copies under names that say nothing. Returns each one's class."""
    pile.mkdir(parents=True)
    chosen = [photo for folder in sorted(photos.iterdir()) for photo in sorted(folder.iterdir())[:per_class]]
    truth = {}
    for number, index in enumerate(np.random.default_rng(0).permutation(len(chosen))):
        truth[shutil.copyfile(chosen[index], pile / f"IMG_{number:04}.jpg").name] = chosen[index].parent.name
    return truth


def draw_tray(file, seed=0, small_at=None):
    """An unripe, a turning and a ripe fruit, and perhaps one so small that it passes for a crumb."""
    rng, rgb = np.random.default_rng(seed), np.full((240, 360, 3), 235, np.uint8)
    for (x, y), skin in zip(TRAY_PLACES, SKINS.values(), strict=True):
        DrawnFruit.random(skin, rng).paint(rgb, 360 * x, 240 * y, 96)
    if small_at:
        DrawnFruit.random(SKINS["ripe"], rng).paint(rgb, 360 * small_at[0], 240 * small_at[1], 24)
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(rgb).save(file)


class Api:
    def __init__(self, sitting):
        self.sitting, self.client = sitting, create_app(sitting).test_client()

    def get(self, address):
        return self._answer(self.client.get(f"/api/{address}"))

    def post(self, address, **body):
        return self._answer(self.client.post(f"/api/{address}", json=body))

    def refusal(self, address, **body):
        answer = self.client.post(f"/api/{address}", json=body)
        assert answer.status_code == 400
        return answer.json["error"]

    def _answer(self, answer):
        assert answer.status_code == 200, answer.text
        return answer.json

    def unlabelled(self):
        return [fruit for group in self.get("groups")["groups"] for fruit in group]

    def label(self, fruit, name_of):
        return self.post("labels", labels={each["id"]: name_of(each) for each in fruit})


@contextmanager
def opened(pile, folder, recipe="handcrafted"):
    """Once it has all been read. The folder is up to date afterwards."""
    sitting = Sitting(pile, folder, recipe)
    try:
        sitting.reading.wait()
        yield Api(sitting)
    finally:
        sitting.close()


def filed(folder):
    """The class of each photo in the class folders."""
    return {photo.name: photo.parent.name for photo in folder.glob("photos/*/*")}


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
