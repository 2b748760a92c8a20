"""How often the default recipe says "unknown", to what, and how it stands other light.

    python benchmarks/doubts.py DATA MODELS

DATA holds the public sets. Models are trained into the folder MODELS, and reused when they are there.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from edge import Grader, read_photo
from edge.parallel import in_parallel
from edge.vision.photos import list_photos
from export.jobs.train import train

SETS = ("palm-bunches", "apples", "shop-apples", "leaves")
ALIKE = {"apples", "shop-apples"}  # not plainly different from each other
MOST_STRANGERS = 60
# Gains in linear light. Warm and cool are roughly a 1,500 K error in white balance.
LIGHTS = {
    "as taken": (1, 1, 1),
    "1.5 stops over": (2**1.5,) * 3,
    "1.5 stops under": (2**-1.5,) * 3,
    "warm": (1.25, 1, 0.72),
    "cool": (0.8, 1, 1.3),
}


def relit(rgb, gains):
    table = 255 * ((np.arange(256)[:, None] / 255) ** 2.2 * gains).clip(0, 1) ** (1 / 2.2)
    return cv2.LUT(rgb, table.round().astype(np.uint8)[None])


def grades(grader, files, gains=(1, 1, 1)):
    return list(in_parallel(lambda file: grader.grade(relit(read_photo(file).rgb, gains))[0], files))


def share(fruits, status):
    return np.mean([fruit.status == status for fruit in fruits])


def doubts(fruits):
    return f"{share(fruits, 'unsure'):.1%} unsure, {share(fruits, 'unknown'):.1%} unknown"


def trained(folder, model):
    if not model.exists():
        train(folder, model)
    return Grader(model)


def without_every_third_class(folder, model):
    classes = sorted(folder.iterdir())
    with TemporaryDirectory() as kept:
        for each in set(classes) - set(classes[1::3]):
            Path(kept, each.name).symlink_to(each.resolve())
        return trained(Path(kept), model), [each.name for each in classes[1::3]]


def main(data, models):
    tests = {name: list_photos(data / name / "test") for name in SETS} | {
        "tomatoes": list_photos(data / "tomatoes")
    }
    print(f"{'unknown among':<14}{'taught':>8}{'other crops':>13}{'classes left out':>18}   (unsure, taught)")
    for name in SETS:
        grader = trained(data / name / "train", models / f"{name}.onnx")
        taught = grades(grader, tests[name])
        others = [files for other, files in tests.items() if other != name and {name, other} != ALIKE]
        strangers = grades(
            grader, [file for files in others for file in files[:: len(files) // MOST_STRANGERS]]
        )
        partial, left_out = without_every_third_class(data / name / "train", models / f"{name}-partial.onnx")
        near = grades(partial, [file for file in tests[name] if file.parent.name in left_out])
        figures = [share(fruits, "unknown") for fruits in (taught, strangers, near)]
        print("{:<14}{:8.1%}{:13.1%}{:18.1%}   ({:.1%})".format(name, *figures, share(taught, "unsure")))

    palm, files = Grader(models / "palm-bunches.onnx"), tests["palm-bunches"]
    neither = grades(palm, list_photos(data / "palm-bunches" / "neither"))
    print(f"\npalm-bunches/neither: {doubts(neither)}\n")
    for light, gains in LIGHTS.items():
        fruits = grades(palm, files, gains)
        right = np.mean([fruit.label == file.parent.name for fruit, file in zip(fruits, files, strict=True)])
        print(f"{light:<16}{right:6.1%} right, {doubts(fruits)}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
