"""`train`: from folders of photos, a table, boxes or scenes to one model file."""

from collections.abc import Sequence
from pathlib import Path

from edge.errors import FileError, RipelineError
from edge.files import check_output
from edge.model.file import open_model
from edge.progress import console
from edge.settings import read_settings, read_toml
from edge.vision.crop import CropRule
from export.annotations.recognising import holds_boxes
from export.datasets.classes import check_several_classes, folded
from export.datasets.dataset import Dataset, Layout
from export.datasets.folds import assign_folds
from export.datasets.reading import Data, listed, read_training_data
from export.finders.recipe import DetectorRecipe
from export.jobs.boxes import Boxes
from export.jobs.saving import Trained, write_model
from export.recipe import read_recipe, recipe_path
from export.reports.finder import Lesson
from export.training.against import OldModel
from export.training.extractor import Extractor
from export.training.finder import TaughtFinder
from export.training.fitting import fit
from export.training.measured import measure
from export.training.tasks import task_of


def train(
    data: Data,
    model: Path,
    recipe_name: str = "default",
    layout: Layout | None = None,
    weights: Path | None = None,
    against: Path | None = None,
    scenes: Sequence[Path] = (),
    finder_from: Path | None = None,
) -> Trained:
    """Any finder is taught by `scenes`, else kept from an older model, else taught by boxes in `data`."""
    check_output(model)
    layout, sources = layout or Layout(), listed(data)
    recipe_name, finder_recipe = _recipes(recipe_name)
    boxed = [source for source in sources if holds_boxes(source)]
    if finder_recipe and not (boxed or scenes):
        boxed = sources[:1]
    if len(boxed) > 1 or (boxed and scenes) or (scenes and finder_from):
        raise RipelineError(
            "a finder learns from one set of boxes, or --scenes, or is kept by --finder; give one"
        )
    boxes = Boxes.read(boxed[0], layout.group) if boxed else None
    finder_recipe = finder_recipe or DetectorRecipe()

    folders, fruit = [source for source in sources if source not in boxed], boxes.samples() if boxes else []
    dataset = read_training_data(folders, layout, fruit, one_will_do=True)
    old = OldModel(against, dataset) if against else None
    replaced = [against] if boxes else [against, model]  # boxes alone teach a new finder
    kept = (
        None
        if scenes
        else finder_from or next((path for path in replaced if _has_a_finder(path, dataset)), None)
    )

    lesson = None
    if kept or scenes or boxes:
        _check_can_grade(dataset, recipe_name, weights)
        if kept:
            console.print(f"Keeping the finder of {kept}")
            lesson = Lesson(TaughtFinder.read(kept), kept_from=kept.name)
        elif boxes:
            lesson = boxes.teach(finder_recipe, model.with_suffix(".checkpoint"), weights)
        else:
            from export.jobs.scenes import teach_from_scenes  # with it come PyTorch and the large models

            lesson = teach_from_scenes(dataset, scenes, finder_recipe, weights)
        dataset = lesson.finder.located(dataset)
    else:
        check_several_classes(dataset)

    measured = measure(dataset, recipe_name, weights)
    examples = measured.examples
    fitted = fit(measured.recipe, task_of(dataset), examples, assign_folds(examples.labels, examples.groups))
    remarks = {"against": old.compared(dataset, fitted.held_out, examples.groups)} if old else {}
    trained = write_model(model, measured, fitted, remarks, lesson)
    if boxes and not kept:
        model.with_suffix(".checkpoint").unlink()
    return trained


def _recipes(name: str) -> tuple[str, DetectorRecipe | None]:
    """The grader's name, and the finder's recipe if that is what was named. Mistakes in either show now."""
    finder = None
    if read_toml(recipe_path(name)).get("task") == "detect":
        finder = read_settings(recipe_path(name), DetectorRecipe)
        name = finder.grader or ("default" if finder.pretrained else "handcrafted")
    read_recipe(name)
    return name, finder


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


def _check_can_grade(dataset: Dataset, recipe_name: str, weights: Path | None) -> None:
    """Before the long work on the finder."""
    recipe = read_recipe(recipe_name)
    if not dataset.photos or not recipe.takes_picture:
        raise FileError(
            dataset.sources[0], "a finder needs a grader of photos; give photos, and a recipe for them"
        )
    Extractor(recipe, CropRule(recipe.size, recipe.size), weights, dataset.sensors)
