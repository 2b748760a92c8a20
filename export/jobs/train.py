"""`train`: from folders of photos, a table, boxes or scenes to one model file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from edge.errors import FileError, RipelineError
from edge.model.card import Card
from edge.model.file import open_model
from edge.progress import console
from edge.vision.crop import CropRule
from export.annotations.recognising import holds_boxes
from export.blemishes.teaching import check_can_teach, teach_blemishes
from export.datasets.classes import check_several_classes, folded
from export.datasets.dataset import Dataset, Layout
from export.datasets.defects import sound_and_damaged
from export.datasets.labelled import opened_out
from export.datasets.reading import Data, listed, read_training_data
from export.finders.recipe import DetectorRecipe, recipes_named
from export.jobs.boxes import Boxes
from export.jobs.keeping import Destination
from export.jobs.saving import Trained, write_model
from export.recipe import Recipe
from export.reports.finder import Lesson
from export.scores import Scores
from export.training.against import OldModel
from export.training.extractor import Extractor
from export.training.finder import TaughtFinder
from export.training.inheritance import layout_of, read_as_before, recipe_of
from export.training.measured import measure, recipe_for


def train(
    data: Data,
    model: Path | None = None,
    recipe_name: str | None = None,
    layout: Layout | None = None,
    weights: Path | None = None,
    against: Path | None = None,
    scenes: Sequence[Path] = (),
    finder_from: Path | None = None,
) -> Trained:
    """Any finder is taught by `scenes`, else kept from an older model, else taught by boxes in `data`.

    The recipe, and whatever `layout` leaves out, are by default those of the model `against`.
    """
    destination, old = Destination.of(model, against, finder_from), OldModel(against) if against else None
    sources, layout, outlined = opened_out(listed(data), layout or Layout())
    scenes = scenes or ([] if against or finder_from else outlined)
    destination.check_spares([*sources, *scenes, layout.sensors, recipe_name])
    grader_name, finder_recipe = recipes_named(recipe_name or "default")
    boxed = [source for source in sources if holds_boxes(source)]
    if finder_recipe and not (boxed or scenes or finder_from):
        boxed = sources[:1]
    if len(boxed) > 1 or (boxed and scenes) or (scenes and finder_from):
        raise RipelineError(
            "a finder learns from one set of boxes, or --scenes, or is kept by --finder; give one"
        )
    rule = layout.group or (layout_of(old.card).group if old else None)
    boxes = Boxes.read(boxed[0], rule) if boxed else None
    finder_recipe = finder_recipe or DetectorRecipe()

    folders, fruit = [source for source in sources if source not in boxed], boxes.samples() if boxes else []
    if against and old:
        dataset = read_as_before(against, old.card, folders, layout, fruit)
        old.check_comparable(dataset)
    else:
        dataset = read_training_data(folders, layout, fruit, one_will_do=True)
    dataset, damaged = sound_and_damaged(dataset, strictly=bool(layout.defects))
    inherited = recipe_of(old.card) if old and not recipe_name else None
    suits = inherited and inherited[1].takes_picture == bool(dataset.photos)
    grader_name, recipe = inherited if inherited and suits else recipe_for(dataset, grader_name)
    replaced = [against] if boxes else [against, destination.path]  # boxes alone teach a new finder
    kept = (
        None
        if scenes
        else finder_from or next((path for path in replaced if _has_a_finder(path, dataset)), None)
    )

    if dataset.layout.blemishes:
        check_can_teach(dataset, recipe)
    lesson = None
    if kept or scenes or boxes:
        _check_can_grade(dataset, recipe, weights)
        if kept:
            console.print(f"Keeping the finder of {kept}")
            lesson = Lesson(TaughtFinder.read(kept), kept_from=kept.name)
        elif boxes:
            lesson = boxes.teach(finder_recipe, destination.checkpoint, weights)
        else:
            from export.jobs.scenes import teach_from_scenes  # with it come PyTorch and the large models

            lesson = teach_from_scenes(dataset, scenes, finder_recipe, weights)
        dataset = lesson.finder.located(dataset)
        damaged = lesson.finder.located(replace(dataset, samples=damaged)).samples if damaged else []
    elif not dataset.layout.blemishes:
        check_several_classes(dataset)

    measured = measure(dataset, grader_name, recipe, weights)
    fitted = measured.fit()
    blemishes = teach_blemishes(measured, damaged) if dataset.layout.blemishes else None

    def remarks(card: Card) -> Scores:
        groups = measured.examples.groups
        return {"against": old.compared(card, measured.dataset, fitted.held_out, groups)} if old else {}

    trained = write_model(destination, measured, fitted, remarks, lesson, blemishes)
    if boxes and not kept:
        destination.checkpoint.unlink()
    return trained


def _has_a_finder(model: Path | None, dataset: Dataset) -> bool:
    """And a grader for this same fruit, so that it is the model being retrained."""
    if model is None or not model.is_file() or not dataset.photos:
        return False
    try:
        card = open_model(model).card
    except FileError:  # what is no model is only overwritten
        return False
    ours, theirs = ({*map(folded, each.classes or [each.target or ""])} for each in (dataset, card))
    return bool(card.detect and card.crop and ours & theirs)


def _check_can_grade(dataset: Dataset, recipe: Recipe, weights: Path | None) -> None:
    """Before the long work on the finder."""
    if not dataset.photos or not recipe.takes_picture:
        raise FileError(
            dataset.sources[0], "a finder needs a grader of photos; give photos, and a recipe for them"
        )
    Extractor(recipe, CropRule(recipe.size, recipe.size), weights, dataset.sensors)
