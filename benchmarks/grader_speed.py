"""`Grader(threads=1).grade` against a YOLO classifier in the same onnxruntime, taking turns in one run.

    python benchmarks/grader_speed.py yolo26n-cls.onnx MODEL.onnx PHOTOS [MODEL.onnx PHOTOS]...

The peer is timed bare, and with only its resize added. Ours includes finding and cropping the fruit,
and `outside` is the share of its time that is not the model file's.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np

from edge import Grader, read_photo
from edge.model.runtime import Runtime
from edge.vision.photos import list_photos

SIZES = {"as stored": None, "100 px": (100, 100), "480p": (640, 480), "1080p": (1920, 1080)}
PHOTOS, TURNS = 20, 9


def means_ms(contenders, pictures):
    times = np.zeros((TURNS, len(pictures), len(contenders)))
    for turn, column, row in np.ndindex(TURNS, len(contenders), len(pictures)):
        start = time.perf_counter()
        contenders[column](pictures[row])
        times[turn, row, column] = time.perf_counter() - start
    return times.min(axis=0).mean(axis=0) * 1000


def model_alone(grader):
    mask = np.ones((grader.card.crop.height, grader.card.crop.width), np.uint8)
    image = np.dstack([mask] * 3)
    return lambda _: grader.runtime.run(image=image, mask=mask)


def main(peer_file, *pairs):
    cv2.setNumThreads(1)
    print("Vector instructions:", *np.show_config("dicts")["SIMD Extensions"]["found"])
    peer, blank = Runtime(Path(peer_file).read_bytes()), np.zeros((1, 3, 224, 224), np.float32)

    def bare_peer(_):
        return peer.run(images=blank)

    def peer_with_resize(rgb):
        return peer.run(images=cv2.dnn.blobFromImage(rgb, 1 / 255, (224, 224)))

    print(f"{'photos':<24}{'size':<11} ours ms  peer ms  ratio  to bare peer  outside")
    for model, folder in zip(pairs[::2], pairs[1::2], strict=True):
        files, grader = list_photos(Path(folder)), Grader(model, threads=1)
        photos = [read_photo(file).rgb for file in files[:: max(1, len(files) // PHOTOS)]]
        for name, size in SIZES.items():
            pictures = [cv2.resize(rgb, size) if size else rgb for rgb in photos]
            contenders = [grader.grade, peer_with_resize, bare_peer, model_alone(grader)]
            ours, theirs, bare, inside = means_ms(contenders, pictures)
            where = "/".join(Path(folder).parts[-2:])
            ratios = f"{theirs / ours:7.2f}{bare / ours:14.2f}{1 - inside / ours:9.0%}"
            print(f"{where:<24}{name:<11}{ours:8.2f}{theirs:9.2f}{ratios}")


if __name__ == "__main__":
    main(*sys.argv[1:])
