"""How much each patch of a scene looks like the fruit's skin."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from export.teachers.closeups import Specimen
from export.teachers.models import Describer

SPECIMEN_PX = 84, 154  # scenes show fruit far smaller than close-ups do
SAMPLED = 20_000  # patches of the scenes
ADOPTED = 0.01  # the share of those, the likest first, that is taken for fruit too


@dataclass(frozen=True)
class Heat:
    classifier: LogisticRegression

    @classmethod
    def learn(
        cls, specimens: Sequence[Specimen], scenes: Sequence[np.ndarray], describer: Describer
    ) -> "Heat":
        """`scenes` are their patches. Nobody says what is not fruit, so that is the least like it."""
        skin = np.vstack([_skin(specimens, side, describer) for side in SPECIMEN_PX])
        rng, each = np.random.default_rng(0), SAMPLED // len(scenes)
        patches = np.vstack([rng.permutation(scene.reshape(-1, skin.shape[1]))[:each] for scene in scenes])
        patches = patches.astype(np.float32)
        likeness = np.partition(patches @ skin.T, -3, axis=1)[:, -3:].mean(axis=1)
        levels = cv2.normalize(likeness, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U).ravel()
        unlike = levels <= cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[0]
        fruit = np.vstack([skin, patches[likeness >= np.quantile(likeness, 1 - ADOPTED)]])
        rest = patches[unlike]
        is_fruit = np.arange(len(fruit) + len(rest)) < len(fruit)
        classifier = LogisticRegression(C=3, class_weight="balanced", max_iter=200)
        return cls(classifier.fit(np.vstack([fruit, rest]), is_fruit))

    def of(self, patches: np.ndarray) -> np.ndarray:
        """Rows x columns, from 0 to 1."""
        chances = self.classifier.predict_proba(patches.reshape(-1, patches.shape[-1]).astype(np.float32))
        return chances[:, 1].reshape(patches.shape[:2]).astype(np.float32)


def cover(mask: np.ndarray, patches: np.ndarray) -> np.ndarray:
    """The share of each patch that lies under the mask."""
    return cv2.resize(mask.astype(np.float32), patches.shape[1::-1], interpolation=cv2.INTER_AREA)


def _skin(specimens: Sequence[Specimen], side: int, describer: Describer) -> np.ndarray:
    described = describer.describe([each.rgb for each in specimens], side)[1]
    return np.vstack(
        [grid[cover(each.shape.mask, grid) > 0.6] for each, grid in zip(specimens, described, strict=True)]
    )
