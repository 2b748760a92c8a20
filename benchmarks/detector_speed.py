"""A detector from array to graded boxes, against YOLO26n's ONNX inference alone.

    python benchmarks/detector_speed.py MODEL.onnx FOLDER_OF_PHOTOS

Needs `pip install ultralytics`, in an environment of its own. Both run on one thread, in turns, on the
same photos. The peer has the model's number of classes and untrained weights, which take the same time.
It is exported at 416 px in the first photo's proportions, and its resizing and suppression are not timed.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1", "YOLO_OFFLINE": "true"}
os.environ |= {"YOLO_VERBOSE": "false", "YOLO_AUTOINSTALL": "false"}

import argparse
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import yaml
from ultralytics import YOLO
from ultralytics.nn.tasks import yaml_model_load

from edge import Grader
from edge.model.runtime import Runtime
from edge.vision.boxes import DetectRule, letterbox
from edge.vision.photos import list_photos, read_photo

PHOTOS, ROUNDS, PEER_PX = 30, 3, 416


def peer_at(height: int, width: int, classes: int) -> Runtime:
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "yolo26n.yaml")
        config.write_text(yaml.safe_dump({**yaml_model_load("yolo26n.yaml"), "nc": classes}))
        yolo = YOLO(config)
        yolo.model.pt_path = f"{folder}/peer.pt"
        return Runtime(Path(yolo.export(format="onnx", imgsz=(height, width), opset=17)).read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("photos", type=Path)
    given = parser.parse_args()
    cv2.setNumThreads(1)
    files, grader = list_photos(given.photos), Grader(given.model, threads=1)
    photos = [read_photo(file).rgb for file in files[:: max(1, len(files) // PHOTOS)]]
    height, width, _ = letterbox(photos[0], DetectRule(PEER_PX, PEER_PX, multiple=32))[0].shape
    peer = peer_at(height, width, len(grader.card.classes))

    print(f"{'photos':<12} {'Ripeline ms':>12} {f'YOLO26n {width}x{height} ms':>22} {'ratio':>6}")
    for zoom in (1, 1920 / max(photos[0].shape)):
        ours, theirs = [], []
        for photo in photos * ROUNDS:
            rgb = cv2.resize(photo, None, fx=zoom, fy=zoom)
            ready = letterbox(rgb, DetectRule(width, height))[0].transpose(2, 0, 1)[None] / np.float32(255)
            ready = np.ascontiguousarray(ready)
            start = time.process_time()
            grader.grade(rgb)
            middle = time.process_time()
            peer.run(images=ready)
            ours.append(middle - start)
            theirs.append(time.process_time() - middle)
        our_ms, their_ms = 1000 * np.median([ours, theirs], axis=1)
        size = f"{rgb.shape[1]}x{rgb.shape[0]}"
        print(f"{size:<12} {our_ms:>12.1f} {their_ms:>22.1f} {their_ms / our_ms:>6.2f}")


if __name__ == "__main__":
    main()
