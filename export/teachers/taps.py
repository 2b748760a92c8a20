"""Teaching by taps: a person points at a few fruit, where `--scenes` has close-ups."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.vision.crop import resize
from export.teachers.closeups import TILE_PX, Specimen
from export.teachers.heat import Heat
from export.teachers.models import Describer, Tracer
from export.teachers.outlining import Outlined, Outliner
from export.teachers.shapes import SAME, Shape, looks_of, shapes_at
from export.teachers.teaching import SCENE_PX

LARGEST = 0.8  # of the picture
SURROUNDINGS = 0.2  # of a fruit's length, on each side


def tapped(
    point: np.ndarray, tracer: Tracer, picture_wh: tuple[int, int], wrong: Sequence[Shape]
) -> Shape | None:
    """The whole fruit under a tap, in the picture that `tracer` has looked at.

    Any other reading goes before one that the person has removed as `wrong`.
    """

    def merit(shape: Shape) -> tuple[bool, float]:
        again = any(shape.shared_px(each) >= SAME * max(shape.area_px, each.area_px) for each in wrong)
        return not again, shape.faith * shape.plumpness**3 * shape.area_px**0.1

    under = [
        shape
        for shape in shapes_at(point[None], tracer, picture_wh)
        if cv2.pointPolygonTest(shape.points, (point * picture_wh).tolist(), True) > -3
        and shape.area_px < LARGEST * np.prod(picture_wh)
    ]
    return max(under, key=merit, default=None)


class Seeker:
    """Finds the like of some outlined fruit. A sample of the `scenes` shows what is not fruit."""

    def __init__(
        self,
        fruit: Sequence[tuple[np.ndarray, Shape]],
        scenes: Sequence[np.ndarray],
        describer: Describer,
        tracer: Tracer,
    ) -> None:
        self._describer = describer
        specimens = [_specimen(rgb, shape, describer) for rgb, shape in fruit]
        self._heat = Heat.learn(specimens, [self._patches(rgb) for rgb in scenes], describer)
        self._outliner = Outliner(specimens, describer, tracer)

    def outline(self, rgb: np.ndarray) -> Outlined:
        return self._outliner.outline(rgb, self._heat.of(self._patches(rgb)))

    def _patches(self, rgb: np.ndarray) -> np.ndarray:
        return self._describer.describe([rgb], SCENE_PX)[1][0]


def _specimen(rgb: np.ndarray, shape: Shape, describer: Describer) -> Specimen:
    window = shape.box.around(SURROUNDINGS, rgb.shape)
    points = (shape.points - window[:2]) * TILE_PX // (window.width, window.height)
    in_tile = Shape(points.astype(np.int32), shape.faith, (TILE_PX, TILE_PX))
    return Specimen(resize(window.of(rgb), TILE_PX, TILE_PX), in_tile, looks_of([shape], rgb, describer)[0])
