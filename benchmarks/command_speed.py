"""The command line from a cold start, and `grade` on 12-megapixel photos against OpenCV decoding them.

    python benchmarks/command_speed.py MODEL.onnx PHOTOS

PHOTOS are enlarged to 4032 x 3024 and given sensor grain, so that they weigh what a phone's do.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from edge import read_photo
from edge.vision.photos import list_photos

RIPELINE = Path(sys.executable).with_name("ripeline")
DISTINCT, COPIES = 10, 10
DECODE_ALL = (
    "import cv2, pathlib, sys\nfor file in pathlib.Path(sys.argv[1]).iterdir(): cv2.imread(str(file))"
)


def seconds(*command, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return np.median(times)


def main(model, photos):
    files = list_photos(Path(photos))
    grain = np.random.default_rng(0).integers(0, 9, (3024, 4032, 3), np.uint8)
    with TemporaryDirectory() as folder:
        for number, file in enumerate(files[:DISTINCT]):
            large = cv2.add(cv2.resize(read_photo(file).rgb[..., ::-1], (4032, 3024)), grain)
            jpeg = cv2.imencode(".jpg", large, [cv2.IMWRITE_JPEG_QUALITY, 92])[1]
            for copy in range(COPIES):
                jpeg.tofile(Path(folder, f"{number}-{copy}.jpg"))
        print(f"--help                 {seconds(RIPELINE, '--help'):6.2f} s")
        print(f"one small photo        {seconds(RIPELINE, 'grade', model, files[0]):6.2f} s")
        print(f"one 12 MP photo        {seconds(RIPELINE, 'grade', model, Path(folder, '0-0.jpg')):6.2f} s")
        ours = seconds(RIPELINE, "grade", model, folder, repeats=1)
        theirs = seconds(sys.executable, "-c", DECODE_ALL, folder, repeats=1)
        print(f"{DISTINCT * COPIES} photos of {jpeg.size / 1e6:.1f} MB   {ours:6.2f} s")
        print(f"OpenCV decoding them   {theirs:6.2f} s, {theirs / ours:.2f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
