"""`Grader(threads=1).grade` against a YOLO classifier in the same onnxruntime, taking turns in one run.

    python benchmarks/grader_speed.py yolo26n-cls.onnx MODEL.onnx PHOTOS [MODEL.onnx PHOTOS]...

The peer is timed bare, and with only its resize added. Ours includes finding and cropping the fruit.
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
PHOTOS = 20


def medians_ms(contenders, pictures):
    times = np.zeros((3, len(pictures), len(contenders)))
    for turn, column, row in np.ndindex(3, len(contenders), len(pictures)):
        start = time.perf_counter()
        contenders[column](pictures[row])
        times[turn, row, column] = time.perf_counter() - start
    return np.median(times.min(axis=0), axis=0) * 1000


def main(peer_file, *pairs):
    cv2.setNumThreads(1)
    peer, blank = Runtime(Path(peer_file).read_bytes()), np.zeros((1, 3, 224, 224), np.float32)

    def bare_peer(_):
        return peer.run(images=blank)

    def peer_with_resize(rgb):
        return peer.run(images=cv2.dnn.blobFromImage(rgb, 1 / 255, (224, 224)))

    print(f"{'photos':<24}{'size':<11}{'ours ms':>8}{'peer ms':>9}{'ratio':>7}{'to bare peer':>14}")
    for model, folder in zip(pairs[::2], pairs[1::2], strict=True):
        files, grader = list_photos(Path(folder)), Grader(model, threads=1)
        photos = [read_photo(file).rgb for file in files[:: max(1, len(files) // PHOTOS)]]
        for name, size in SIZES.items():
            pictures = [cv2.resize(rgb, size) if size else rgb for rgb in photos]
            ours, theirs, bare = medians_ms([grader.grade, peer_with_resize, bare_peer], pictures)
            where = "/".join(Path(folder).parts[-2:])
            print(f"{where:<24}{name:<11}{ours:8.2f}{theirs:9.2f}{theirs / ours:7.2f}{bare / ours:14.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
