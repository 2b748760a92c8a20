"""A detector's recipe, and the settings that follow from the photos when it leaves them out."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from edge.settings import Settings, read_settings, read_toml
from edge.vision.boxes import DetectRule
from export.annotations.boxed import BoxedPhoto
from export.recipe import read_recipe, recipe_path

FORMAT_VERSION = 1
COARSEST_STRIDE = 32
USUAL_BACKBONE = "mobilenetv3_large_100.ra_in1k"
USUAL_SIZE, LARGEST_CHOSEN_SIZE = 384, 640
SMALL_BOX_PX = 16  # the size grows until nine boxes in ten are at least this wide
WHOLE_FROM = 0.8  # the last epochs see whole photos, since windows cut through most fruit
TRAINING_PIXELS = 1.6e9  # in all its views: about twelve minutes on two cores
FEWEST_EPOCHS, MOST_EPOCHS = 10, 100

# For a finder that learns from scenes.
SMALL_FRUIT_PX, USUAL_FRUIT_PX, LEAST_CHOSEN_SIZE = 16, 27, 256
SCENE_EPOCHS, SCENE_FOUND = 40, 0.3
FROM_SCENES = {"zoom": 1.6, "boldness": (1.0, 0.3)}  # some of the teachers' outlines are wrong
NEAR_AND_FAR, ENLARGED = 1.7, 1.25  # the usual fruit is this much wider than the small ones, as on a plant


class DetectorRecipe(Settings):
    format: Annotated[int, Field(le=FORMAT_VERSION)] = FORMAT_VERSION
    description: str = ""
    task: Literal["detect"] = "detect"
    backbone: str = USUAL_BACKBONE
    pretrained: bool = True
    deepest: Literal[16, 32] | None = None
    size: Annotated[int, Field(ge=64, le=1280, multiple_of=COARSEST_STRIDE)] | None = None
    stride: Literal[8, 16] | None = None
    epochs: Annotated[int, Field(ge=1, le=10_000)] | None = None
    batch: Annotated[int, Field(ge=2, le=1024)] = 8
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 0.003
    found: Annotated[float, Field(gt=0, lt=1)] = 0.4
    unsure: Annotated[float, Field(ge=0, le=1)] = 0.5
    overlap: Annotated[float, Field(gt=0, le=1)] = 0.4
    grader: str | None = None  # a recipe; left out, the default one, or "handcrafted" if not `pretrained`
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0


class Plan(DetectorRecipe):
    """A recipe with nothing left open."""

    deepest: Literal[16, 32]
    size: int
    stride: Literal[8, 16]
    epochs: int
    window: int  # the side of the squares that training cuts from the photos
    outlines: bool = False  # whether the labels have them
    fruit_px: int | None = None
    zoom: float = 1.3  # the most by which a view is enlarged or shrunk
    enlarged: float = 1  # how much larger the finished network sees a picture than it did in training
    # The slope and offset of presence, which is taught to fall off around a fruit's middle and peaks below 1.
    boldness: tuple[float, float] = 2.5, 0.5

    @property
    def rule(self) -> DetectRule:
        size = _whole_cells(self.size * self.enlarged, 0, max(self.size, LARGEST_CHOSEN_SIZE))
        return DetectRule(size, size, COARSEST_STRIDE, self.found, self.overlap, fruit_px=self.fruit_px)


def recipes_named(name: str) -> tuple[str, DetectorRecipe | None]:
    """The grader's name, and the finder's recipe if that is what was named. Mistakes in either show now."""
    finder = None
    if read_toml(recipe_path(name)).get("task") == "detect":
        finder = read_settings(recipe_path(name), DetectorRecipe)
        name = finder.grader or ("default" if finder.pretrained else "handcrafted")
    read_recipe(name)
    return name, finder


def plan_for(recipe: DetectorRecipe, photos: Sequence[BoxedPhoto]) -> Plan:
    sides = _sides(photos)
    small, large = np.quantile(np.sqrt(sides.prod(axis=1)), 0.1), np.quantile(sides.max(axis=1), 0.95)
    size = recipe.size or _whole_cells(SMALL_BOX_PX / small, USUAL_SIZE, LARGEST_CHOSEN_SIZE)
    window = _whole_cells(1.15 * large * size, max(64, size // 2), size)
    whole = sum(size * _whole_cells(size * min(each.size_wh) / max(each.size_wh), 0, size) for each in photos)
    affordable = TRAINING_PIXELS // (WHOLE_FROM * len(photos) * window**2 + (1 - WHOLE_FROM) * whole)
    chosen = {
        "deepest": recipe.deepest or (16 if recipe.backbone == USUAL_BACKBONE else COARSEST_STRIDE),
        "size": size,
        "stride": recipe.stride or (16 if small * size >= 1.5 * SMALL_BOX_PX else 8),
        "epochs": recipe.epochs or int(np.clip(affordable, FEWEST_EPOCHS, MOST_EPOCHS)),
        "window": window,
        "outlines": any(box.outline for each in photos for box in each.boxes),
        "fruit_px": round(size * float(np.median(sides.max(axis=1)))),
    }
    return Plan(**{**recipe.model_dump(), **chosen})


def plan_for_scenes(recipe: DetectorRecipe, photos: Sequence[BoxedPhoto]) -> Plan:
    """With no classes to tell apart a finder needs fewer pixels, which a station has little time for."""
    small, usual = np.quantile(np.sqrt(_sides(photos).prod(axis=1)), [0.1, 0.5])
    size = _whole_cells(
        max(SMALL_FRUIT_PX / small, USUAL_FRUIT_PX / usual), LEAST_CHOSEN_SIZE, LARGEST_CHOSEN_SIZE
    )
    chosen: dict[str, float] = {
        "size": recipe.size or size,
        "stride": recipe.stride or 8,
        "epochs": recipe.epochs or SCENE_EPOCHS,
    }
    chosen |= {} if "found" in recipe.model_fields_set else {"found": SCENE_FOUND}
    # The teachers miss the farthest fruit. Training at a size that hides them keeps them from being learnt as
    # background, and the finished network then looks closer.
    enlarged = ENLARGED if recipe.size is None and _near_and_far(photos) else 1
    return plan_for(recipe.model_copy(update=chosen), photos).model_copy(
        update=FROM_SCENES | {"enlarged": enlarged}
    )


def _near_and_far(photos: Sequence[BoxedPhoto]) -> bool:
    """A fruit that the picture's edge cuts says nothing about size."""
    gaps = np.concatenate([np.minimum(each.xyxy[:, :2], each.size_wh - each.xyxy[:, 2:]) for each in photos])
    whole = np.sqrt(_sides(photos).prod(axis=1))[gaps.min(axis=1) > 2]
    return bool(len(whole) and np.median(whole) > NEAR_AND_FAR * np.quantile(whole, 0.1))


def _sides(photos: Sequence[BoxedPhoto]) -> np.ndarray:
    """Each box's width and height, as shares of its photo's longer side."""
    return np.concatenate([(each.xyxy[:, 2:] - each.xyxy[:, :2]) / max(each.size_wh) for each in photos])


def _whole_cells(pixels: float, least: int, most: int) -> int:
    return math.ceil(min(max(pixels, least), most) / COARSEST_STRIDE) * COARSEST_STRIDE
