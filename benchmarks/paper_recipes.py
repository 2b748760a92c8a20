"""Each paper's recipe as a model file, against the same features in scikit-image and scikit-learn's predict.

    python benchmarks/paper_recipes.py FOLDER_OF_CLASSES

Both run on one thread, in turns, on the same photos. "Crop" times the features and the classifier on
a crop that is ready. "Photo" adds finding the fruit and cutting it out, which the peer does on a
thumbnail as Ripeline does. The peer's features are the tests' oracles, so they give the same numbers.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"}

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy import ndimage
from skimage import color, filters, measure, transform
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from edge import Grader
from edge.vision.crop import Crop, CropRule
from edge.vision.photos import read_photo
from export.jobs.train import train
from export.recipe import read_recipe
from export.training.cutting import crop_of
from tests.export.features.oracles import ORACLES, grey_of

PHOTOS, ROUNDS, THUMBNAIL = 30, 5, 128

# The smallest network of each grid, so that the peer never has more to do.
PEERS = {
    "palm-bglam": [MinMaxScaler(), MLPClassifier(11, "logistic")],
    "gooseberry-colour": [StandardScaler(), PCA(7), SVC(kernel="linear")],
    "apple-hog": [StandardScaler(), MLPClassifier(64)],
    "citrus-leaf": [StandardScaler(), SelectKBest(k=15), MLPClassifier(11, "logistic")],
}


def largest(mask: np.ndarray) -> np.ndarray:
    blobs = measure.label(mask)
    return blobs == 1 + np.bincount(blobs.ravel(), minlength=2)[1:].argmax()


def border(plane: np.ndarray) -> np.ndarray:
    return np.concatenate([plane[0], plane[-1], plane[:, 0], plane[:, -1]])


def peer_crop(rgb: np.ndarray, rule: CropRule) -> Crop:
    """Otsu's threshold on the distance from the border's colour, then the cheapest resize that there is."""
    mask, size = np.ones((1, 1), bool), (rule.height, rule.width)
    if rule.masked:
        step = max(1, max(rgb.shape) // THUMBNAIL)
        lab = color.rgb2lab(rgb[::step, ::step])
        distance = np.linalg.norm(lab - np.median(border(lab), axis=0), axis=2)
        mask = largest(ndimage.binary_fill_holes(distance > filters.threshold_otsu(distance)))
        box = ndimage.find_objects(mask.astype(int))[0]
        rgb, mask = rgb[tuple(slice(each.start * step, each.stop * step) for each in box)], mask[box]
    return Crop(*(transform.resize(each, size, order=0, anti_aliasing=False) for each in (rgb, mask)))


def peer_patches(name: str, crop: Crop) -> list[tuple[np.ndarray, np.ndarray]]:
    rgb, mask = crop.rgb, crop.mask.astype(bool)
    if name == "palm-bglam":
        return [(rgb[78:178, 78:178], mask[78:178, 78:178])]
    if name != "citrus-leaf":
        return [(rgb, mask)]
    grey = grey_of(rgb)
    bright = grey > filters.threshold_otsu(grey)
    leaf = largest(bright != (border(bright).mean() > 0.5))
    row, column = np.clip(np.round(measure.centroid(leaf)).astype(int), 128, len(grey) - 128)
    squares = [np.s_[r : r + 128, c : c + 128] for r in (row - 128, row) for c in (column - 128, column)]
    return [(rgb[square], leaf[square]) for square in squares if leaf[square].any()]


def median_ms(jobs: Sequence[tuple[Callable[[Any], Any], Sequence[Any]]]) -> np.ndarray:
    """Processor time for one input. The jobs take turns, so that a busy machine slows them alike."""
    seconds = np.zeros((ROUNDS, len(jobs)))
    for round_, index in np.ndindex(seconds.shape):
        job, inputs = jobs[index]
        start = time.thread_time()
        for each in inputs:
            job(each)
        seconds[round_, index] = (time.thread_time() - start) / len(inputs)
    return 1000 * np.median(seconds, axis=0)


def race(name: str, model: Path, paths: Sequence[Path]) -> np.ndarray:
    grader, features = Grader(model, threads=1), [ORACLES[step.name] for step in read_recipe(name).features]
    rule = grader.card.crop
    assert rule is not None
    photos, crops = [read_photo(path).rgb for path in paths], [crop_of(path, rule) for path in paths]

    def rows(crop: Crop) -> np.ndarray:
        patches = peer_patches(name, crop)
        return np.nan_to_num([np.hstack([np.ravel(each(*patch)) for each in features]) for patch in patches])

    taught = [rows(crop) for crop in crops]
    labels = np.repeat([path.parent.name for path in paths], [len(each) for each in taught])
    peer = make_pipeline(*PEERS[name]).fit(np.vstack(taught), labels)
    return median_ms(
        [
            (lambda crop: grader.runtime.run(image=crop.rgb, mask=crop.mask), crops),
            (lambda crop: peer.predict(rows(crop)), crops),
            (grader.grade, photos),
            (lambda rgb: peer.predict(rows(peer_crop(rgb, rule))), photos),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder of photos for each class")
    data = parser.parse_args().data
    paths = sorted(data.glob("*/*.*"))
    paths = paths[:: max(1, len(paths) // PHOTOS)]
    warnings.simplefilter("ignore")
    print("| Recipe | Crop, ms | Peer | Ratio | Photo, ms | Peer | Ratio |\n|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in PEERS:
            model = train(data, Path(scratch, "model.onnx"), name).model
            cv2.setNumThreads(1)
            pairs = race(name, model, paths).reshape(2, 2)
            cells = (f"{ours:.2f} | {peer:.2f} | {peer / ours:.1f}" for ours, peer in pairs)
            print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
