"""Teach from close-ups and a set's training photos, their labels unread, and score on its test split.

    python benchmarks/scenes.py DATA greenhouse trays palm-piles

A set with no DATA/closeups/SET gets close-ups cut from a few of its training boxes.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from PIL import Image

from edge.fruit import Box
from edge.vision.photos import read_photo
from export.annotations.reading import Annotations
from export.finders.evaluation import evaluate_detector
from export.jobs.train import train
from export.spreading import evenly

OF_EACH_CLASS, MARGIN = 30, 0.2


def cut_closeups(labelled: Path, folder: Path) -> Path:
    by_class = defaultdict(list)
    for each in Annotations(labelled).read("train").photos:
        for box in each.boxes:
            if min(box.xyxy) > 2 and box.xyxy[2] < each.size_wh[0] - 2 and box.xyxy[3] < each.size_wh[1] - 2:
                by_class[box.name].append((each.photo, Box(*map(round, box.xyxy))))
    for name, boxes in by_class.items():
        (folder / name).mkdir(parents=True)
        for number, (photo, box) in enumerate(evenly(boxes, OF_EACH_CLASS)):
            rgb = read_photo(photo, detail_px=None).rgb
            Image.fromarray(box.around(MARGIN, rgb.shape).of(rgb)).save(folder / name / f"{number}.png")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+")
    given = parser.parse_args()
    for name in given.sets:
        with tempfile.TemporaryDirectory() as scratch:
            closeups, model = given.data / "closeups" / name, Path(scratch, "model.onnx")
            if not closeups.is_dir():
                closeups = cut_closeups(given.data / name, Path(scratch, "closeups"))
            started = time.monotonic()
            train(closeups, model, scenes=[given.data / name / "train"])
            minutes, scores = (time.monotonic() - started) / 60, evaluate_detector(model, given.data / name)
        print(f"{name}: mAP50 {scores['map50_as_graded']:.3f} as graded, {minutes:.1f} minutes of training")


if __name__ == "__main__":
    main()
