"""Laying fruit out for a person, before there is a label to go by."""

import cv2
import numpy as np
from scipy.cluster.hierarchy import fcluster, ward

from export.piles.likeness import SKIN

MOST_GROUPS, FRUIT_FOR_A_GROUP = 8, 10  # too many groups cost a tap each, and too few mix the classes
RIPENING = np.array([-0.5, 1, -0.3])  # darker, redder and less yellow


def look_alikes(places: np.ndarray) -> list[np.ndarray]:
    """Groups of rows: the largest group first, and in each the most typical fruit."""
    count = min(MOST_GROUPS, len(places) // FRUIT_FOR_A_GROUP + 1)
    numbers = fcluster(ward(places), count, "maxclust") if count > 1 else np.zeros(len(places))
    groups = sorted((np.flatnonzero(numbers == each) for each in np.unique(numbers)), key=len, reverse=True)
    return [
        rows[np.linalg.norm(places[rows] - places[rows].mean(axis=0), axis=1).argsort()] for rows in groups
    ]


def along_colour(colours: np.ndarray) -> np.ndarray:
    """The rows in the order of their main change of colour, starting from the end that looks less ripe."""
    skins = (colours - colours.mean(axis=0)) * SKIN
    axis = np.linalg.eigh(skins.T @ skins)[1][:, -1]
    return np.argsort(skins @ axis * (1 if axis @ RIPENING > 0 else -1), kind="stable")


def swatch(colour: np.ndarray) -> str:
    rgb = cv2.cvtColor(colour.reshape(1, 1, 3).astype(np.float32), cv2.COLOR_Lab2RGB)
    return "#" + (rgb * 255).round().astype(np.uint8).tobytes().hex()
