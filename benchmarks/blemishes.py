"""How well damage is found. docs/blemishes.md has the figures.

    python benchmarks/blemishes.py DATA MODELS real|spots|speed|belt

DATA holds the public sets. Models are trained into the folder MODELS, and reused when they are there.
"""

import shutil
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from belt import TAUGHT, column, photographed
from belt_trial import workshop
from sklearn.metrics import roc_auc_score

from edge import Grader, read_photo
from edge.simulation.belt import DrawnBelt
from edge.simulation.drawing import ROT, SpottedFruit, paint_spot
from edge.simulation.station import run_stepped, station_text
from edge.station.config import read_station
from edge.vision.photos import list_photos
from edge.vision.shapes import depth_of
from export.datasets.boxed import fruit_to_score
from export.datasets.dataset import Layout
from export.jobs.train import train

SOUND = {
    "trays": ["closeups/trays/sound"],
    "coffee-beans": ["coffee-beans/train/good"],
    "palm-bunches": ["palm-bunches/train"],
    "apples": ["apples/train"],
    "avocados": ["avocados/train/1-underripe", "avocados/train/2-breaking", "avocados/train/3-ripe"],
    "strawberries": ["strawberries/train"],
}
SPOT_COLOURS = ROT, (110, 70, 35), (25, 22, 20), (190, 190, 175)
CLOSEUP_MARGIN = 0.15  # as in DATA/closeups
MOST_SPOTTED = 150


def trained(model, folders, **options):
    if not model.exists():
        train(folders, model, layout=Layout(**options))
    return Grader(model)


def of_sound(data, models, name):
    return trained(models / f"{name}.onnx", [data / folder for folder in SOUND[name]], blemishes=True)


def pictures(*folders):
    return [read_photo(file).rgb for folder in folders for file in list_photos(folder)]


def closeups(boxes, label):
    fruit = (
        (read_photo(each.photo).rgb, each.find.box) for each in fruit_to_score(boxes) if each.label == label
    )
    return [box.around(CLOSEUP_MARGIN, rgb.shape).of(rgb) for rgb, box in fruit]


def real(data, models):
    tests = {
        "trays": [closeups(data / "trays/test", label) for label in ("sound", "damaged")],
        "coffee-beans": [pictures(data / "coffee-beans/test" / label) for label in ("good", "bad")],
        "palm-bunches": [pictures(data / "palm-bunches" / folder) for folder in ("test", "neither")],
    }
    for name, kinds in tests.items():
        grader = of_sound(data, models, name)
        sound, damaged = (
            np.array([f.blemish for rgb in each for f in grader.grade(rgb)[:1]]) for each in kinds
        )
        area = roc_auc_score([0] * len(sound) + [1] * len(damaged), [*sound, *damaged])
        print(
            f"{name}: area {area:.3f}, {(sound > 1).sum()} of {len(sound)} sound flagged, "
            f"{(damaged > 1).sum()} of {len(damaged)} damaged caught"
        )


def spotted(rgb, find, rng, colour):
    """With a round spot wholly on the fruit, and its percentage of the outline."""
    depth = depth_of(cv2.resize(find.mask, (find.box.width, find.box.height)))
    radius = min(find.diameter_px / 2 * np.sqrt(rng.uniform(0.02, 0.25)), 0.8 * depth.max())
    y, x = rng.choice(np.argwhere(depth >= 1.15 * radius))
    paint_spot(marked := rgb.copy(), find.box.left + x, find.box.top + y, radius, colour)
    return marked, 100 * np.pi * radius**2 / find.area_px


def spots(data, models):
    for name in "apples", "avocados", "strawberries", "coffee-beans":
        grader, rng = of_sound(data, models, name), np.random.default_rng(0)
        photos = pictures(*(data / folder.replace("train", "test") for folder in SOUND[name]))
        clean = [fruit for rgb in photos for fruit in grader.grade(rgb)[:1]]
        errors, caught = [], []
        for index in rng.permutation(len(photos))[:MOST_SPOTTED]:
            find = grader.finder.subject(photos[index])
            if find and find.mask is not None:
                rgb, percent = spotted(photos[index], find, rng, SPOT_COLOURS[index % len(SPOT_COLOURS)])
                fruit = grader.grade(rgb)[0]
                errors.append(abs(fruit.blemish_percent - percent))
                caught.append(fruit.status == "blemished")
        flagged = np.mean([fruit.status == "blemished" for fruit in clean])
        print(
            f"{name}: {flagged:.1%} of {len(clean)} sound flagged; "
            f"of {len(errors)} spots {np.mean(caught):.0%} caught, mean error {np.mean(errors):.1f} points, "
            f"{np.mean(np.array(errors) <= 3):.0%} within 3"
        )


def speed(data, models):
    """Processor time of a view, with and without blemishes, taking turns."""
    cv2.setNumThreads(1)
    for name in "apples", "palm-bunches":
        graders = (
            trained(models / f"{name}-plain.onnx", [data / name / "train"]),
            of_sound(data, models, name),
        )
        views = [(rgb, graders[0].finder.subject(rgb)) for rgb in pictures(data / name / "test")[:100]]
        seconds = np.zeros((9, 2))
        for turn, which in np.ndindex(*seconds.shape):
            start = time.process_time()
            for rgb, find in views:
                graders[which].grade_find(rgb, find)
            seconds[turn, which] = time.process_time() - start
        without, added = np.median(seconds, axis=0) * 1000 / len(views)
        print(
            f"{name}: {without:.2f} ms a view, and {added:.2f} with blemishes: {added / without - 1:.0%} more"
        )


def belt(data, models):
    """Apples that the model has seen from all sides. A spot faces the camera for a third of its way."""
    photos, rng = models / "apple-photos", np.random.default_rng(0)
    for file in (each for name in TAUGHT for each in sorted(data.glob(f"apples/*/{name}/*"))):
        for folder in "sound", "spotted":
            (photos / folder).mkdir(parents=True, exist_ok=True)
        name, rgb = "-".join(file.parts[-3:]), read_photo(file).rgb.copy()
        shutil.copyfile(file, photos / "sound" / name)
        if rng.random() < 0.5:
            paint_spot(rgb, *(rng.uniform(0.25, 0.75, 2) * len(rgb)), len(rgb) / 8)
            cv2.imwrite(str(photos / "spotted" / name), rgb[..., ::-1])

    apples = [photographed(data / "apples/test" / name) for name in TAUGHT]
    drawn = DrawnBelt(
        300, 550, 55, diameters_mm=(35, 40), size_px=(640, 240), mm_per_px=0.5, fps=60, shadow=0.25
    )
    third = 320 / 38 / 3  # of the picture, in the fruit's own widths

    def sound(rng):
        return apples[rng.integers(len(apples))].random(rng)

    def with_a_spot(rng):
        return SpottedFruit(sound(rng), third * rng.integers(-1, 2), third / 2)

    drawn = replace(drawn, kinds={"sound": sound, "spotted": with_a_spot})
    for name, folder, options in (
        ("blemishes", photos / "sound", {"blemishes": True}),
        ("class", photos, {}),
        ("defects", photos, {"defects": ("spotted",)}),
    ):
        trained(model := models / f"belt-{name}.onnx", [folder], **options)
        with workshop(model) as station_file:
            station_file.write_text(station_text(replace(drawn, kinds={"sound": sound}), (500,)))
            run_stepped(read_station(station_file), drawn.frames)
            labels = [fruit.label for fruit in drawn.passengers]
            packed = Counter(a for a, gate in zip(labels, column(station_file, "gate"), strict=True) if gate)
        print(
            f"{name}: packed",
            ", ".join(f"{packed[each]} of {labels.count(each)} {each}" for each in drawn.kinds),
        )


if __name__ == "__main__":
    data, models = map(Path, sys.argv[1:3])
    models.mkdir(parents=True, exist_ok=True)
    for job in sys.argv[3:]:
        {"real": real, "spots": spots, "speed": speed, "belt": belt}[job](data, models)
