"""Other ways that the same fruit might have been seen."""

from collections.abc import Collection
from itertools import count

import cv2
import numpy as np

from edge.fruit import Box
from edge.vision.crop import Crop, CropRule, cut, resize, thumbnail
from edge.vision.finder import Find
from export.training.marks import coarsened, end_on, relit, shaded

ROUGH_SCALES, ROUGH_SHIFT = (0.9, 1.2), 0.04
STATION_LIGHT = 0.5, 0.04  # stops and tint
CHANGES = BLUR, LIGHT, SHADING, HOLLOWS = "blur", "change of light", "shading", "drawn stalk hollows"
_TURNS = {BLUR: (1, 4, 7), LIGHT: (2, 6), SHADING: (0, 3, 7), HOLLOWS: (0, 1, 5, 6, 7)}


class Views:
    def __init__(self, rgb: np.ndarray, find: Find, rule: CropRule, seed: int) -> None:
        self.plain = cut(rgb, find, rule)
        self._rule, self._rng = rule, np.random.default_rng(seed)
        self._turns = count(seed)
        pixels = find.box.of(rgb)
        self._pixels = thumbnail(pixels, max(rule.width, rule.height) * (3 if find.mask is None else 1))
        self._mask = (
            None if find.mask is None else resize(find.mask * np.uint8(255), *self._pixels.shape[1::-1])
        )

    def varied(self, spared: Collection[str] = ()) -> Crop:
        """Something to train on. The kinds take turns, so that even a few copies hold them all."""
        turn, crop = next(self._turns) % 8, self.posed()
        if turn in _TURNS[BLUR] and LIGHT not in spared:
            crop = relit(crop, self._rng, *STATION_LIGHT)
        for name, turns in _TURNS.items():
            if turn in turns and name not in spared:
                crop = self.changed(crop, name)
        return crop

    def changed(self, crop: Crop, name: str) -> Crop:
        if name == HOLLOWS:  # only a lone fruit rolls
            return crop if self._mask is None else end_on(crop, self._rng)
        if name == LIGHT:
            return relit(crop, self._rng, stops=1.5, tint=0.1)
        return (coarsened if name == BLUR else shaded)(crop, self._rng)

    def degraded(self) -> Crop:
        """Small, compressed, in other light and roughly masked: something to set thresholds on."""
        return coarsened(relit(self.posed(), self._rng, *STATION_LIGHT), self._rng)

    def posed(self) -> Crop:
        crop = self._reframed() if self._mask is None else self._turned(self._mask)
        return Crop(cv2.flip(crop.rgb, 1), cv2.flip(crop.mask, 1)) if self._rng.random() < 0.5 else crop

    def _reframed(self) -> Crop:
        size = np.array(self._pixels.shape[1::-1])
        kept = np.ceil(size * self._rng.uniform(0.65, 1.0)).astype(int)
        corner = ((size - kept) * self._rng.beta(3, 3, 2)).astype(int)
        window = self._pixels[corner[1] : corner[1] + kept[1], corner[0] : corner[0] + kept[0]]
        turned = np.ascontiguousarray(np.rot90(window, int(self._rng.integers(4))))
        return cut(turned, Find.whole(turned), self._rule)

    def _turned(self, mask: np.ndarray) -> Crop:
        height, width = mask.shape
        side = int(np.hypot(height, width)) + 2
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), self._rng.uniform(0, 360), 1)
        turn[:, 2] += (side - width) / 2, (side - height) / 2
        rgb = cv2.warpAffine(self._pixels, turn, (side, side), borderMode=cv2.BORDER_REPLICATE)
        mask = (cv2.warpAffine(mask, turn, (side, side)) > 127).astype(np.uint8)
        if self._rule.rough:
            rgb, mask = self._roughly_outlined(rgb, mask)
        left, top, width, height = cv2.boundingRect(mask)
        if not width:
            return self.plain
        box = Box(left, top, left + width, top + height)
        return cut(rgb, Find(box, mask[top : box.bottom, left : box.right]), self._rule)

    def _roughly_outlined(self, rgb: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """On some other ground, with an outline that is a little too large, too small or off to one side."""
        ground = (self._rng.uniform(0, 255, 3) * self._rng.uniform(0, 1)).astype(np.uint8)
        middle = len(mask) / 2
        astray = cv2.getRotationMatrix2D((middle, middle), 0, self._rng.uniform(*ROUGH_SCALES))
        astray[:, 2] += self._rng.uniform(-ROUGH_SHIFT, ROUGH_SHIFT, 2) * len(mask)
        return np.where(mask[..., None], rgb, ground), cv2.warpAffine(mask, astray, mask.shape)
