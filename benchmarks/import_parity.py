"""Imported models against Ultralytics' own predictor on the same ONNX files.

    python benchmarks/import_parity.py FOLDER_OF_PHOTOS

Needs `pip install ultralytics`, in an environment of its own. The networks are untrained, but their
normalisation is set from the photos and their last layers are scaled, so that answers vary and are many.
"""

import os

os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "YOLO_OFFLINE": "true"}
os.environ |= {"YOLO_VERBOSE": "false", "YOLO_AUTOINSTALL": "false"}

import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import torch
from ultralytics import YOLO

from edge import Grader
from edge.vision.photos import list_photos, read_photo
from export.jobs.importing import import_model

PHOTOS, SIZE = 8, 224
EXPORTS = [
    ("yolov8n", {}),
    ("yolo11n", {"dynamic": True}),
    ("yolov8n", {"nms": True}),
    ("yolo26n", {"nms": False}),
    ("yolov8n-cls", {}),
]


def export(name: str, options: dict[str, bool], photos: list[np.ndarray], folder: Path) -> Path:
    torch.manual_seed(0)
    yolo = YOLO(f"{name}.yaml")
    for layer_name, layer in yolo.model.named_modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
            torch.nn.init.constant_(layer.weight, 0.5)
        elif isinstance(layer, torch.nn.Conv2d) and "cv3" in layer_name and layer.bias is not None:
            torch.nn.init.normal_(layer.weight, std=0.25)
            torch.nn.init.constant_(layer.bias, -5)
    batch = np.stack([cv2.resize(photo, (SIZE, SIZE)) for photo in photos]).transpose(0, 3, 1, 2)
    with torch.no_grad():
        yolo.model.train()(torch.from_numpy(batch) / 255)
    yolo.model.pt_path = str(folder / "best.pt")
    return Path(yolo.export(format="onnx", imgsz=SIZE, **options))


def compare(source: Path, photos: list[np.ndarray]) -> str:
    card = import_model(source, source.with_name("model.onnx")).card
    grader, peer = Grader(source.with_name("model.onnx")), YOLO(source, task=card.task)
    ours = theirs = same = 0
    for photo in photos:
        fruits, [result] = grader.grade(photo), peer.predict(photo[..., ::-1].copy(), imgsz=SIZE)
        if result.probs is not None:
            rows = [[*fruits[0].box, float(result.probs.top1conf), result.probs.top1]]
        else:  # Ultralytics also reports boxes that lie wholly in the padding
            rows = [row for row in result.boxes.data.tolist() if min(row[2] - row[0], row[3] - row[1]) > 1]
        ours, theirs = ours + len(fruits), theirs + len(rows)
        same += sum(
            any(
                each.label == card.classes[int(label)]
                and abs(each.confidence - score) < 0.001
                and np.allclose(each.box, box, atol=1)
                for each in fruits
            )
            for *box, score, label in rows
        )
    return f"{card.recipe['layout']:<11} Ultralytics {theirs}, Ripeline {ours}, the same {same}"


def main() -> None:
    files = list_photos(Path(sys.argv[1]))
    photos = [read_photo(file).rgb for file in files[:: max(1, len(files) // PHOTOS)][:PHOTOS]]
    for name, options in EXPORTS:
        with tempfile.TemporaryDirectory() as folder:
            outcome = compare(export(name, options, photos, Path(folder)), photos)
        print(f"{name:<12} {options!s:<18} {outcome}", flush=True)


if __name__ == "__main__":
    main()
