"""The features of many recipes, each computed once."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from edge.vision.crop import CropRule
from export.datasets.dataset import Dataset
from export.heads.examples import Examples
from export.heads.scaling import SENSORS, pick_blocks
from export.recipe import Recipe
from export.steps import Step
from export.training.cutting import choose_crop_rule
from export.training.extraction import extract
from export.training.extractor import Extractor
from export.training.workers import Workers


class FeatureBank:
    """Recipes that look at the same pixels share one extractor, which has all of their features."""

    def __init__(
        self, dataset: Dataset, recipes: Sequence[Recipe], weights: Path | None, workers: Workers
    ) -> None:
        self._dataset, self._weights = dataset, weights
        self._rules: dict[str, CropRule] = {}
        self._extractors: dict[str, Extractor] = {}
        self._steps: dict[str, dict[str, Step]] = {}
        unions = {}
        for recipe in recipes:
            steps = self._steps.setdefault(_pixels(recipe), {})
            steps |= {str(step): step for step in recipe.features if step.name != SENSORS}
            unions[_pixels(recipe)] = recipe.but(features=list(steps.values()))
        self.extracted = extract(
            dataset, [(self.extractor(union), union.copies) for union in unions.values()], workers
        )
        self.computed = dict(zip(unions, self.extracted.examples, strict=True))

    def extractor(self, recipe: Recipe) -> Extractor:
        key = features_key(recipe)
        if key not in self._extractors:
            rule = self._rule(recipe) if recipe.takes_picture else None
            self._extractors[key] = Extractor(recipe, rule, self._weights, self._dataset.sensors)
        return self._extractors[key]

    def examples(self, recipe: Recipe) -> Examples:
        """As `train` would have computed them."""
        union, order = self.computed[_pixels(recipe)], list(self._steps[_pixels(recipe)])
        chosen = [order.index(str(step)) for step in recipe.features if step.name != SENSORS]
        chosen += [len(order)] * bool(self._dataset.sensors)
        blocks = self.extractor(recipe).blocks
        if chosen == list(range(len(union.blocks))):
            return replace(union, blocks=blocks)
        features, degraded = (
            pick_blocks(each, union.blocks, chosen)[0] for each in (union.features, union.degraded)
        )
        return replace(union, features=features, degraded=degraded, blocks=blocks)

    def _rule(self, recipe: Recipe) -> CropRule:
        key = _settings(recipe, "region", "copies")
        if key not in self._rules:
            self._rules[key] = choose_crop_rule(recipe, self._dataset.samples)
        return self._rules[key]


def features_key(recipe: Recipe) -> str:
    """Equal for recipes that differ only in what follows their features."""
    return f"{_pixels(recipe)}: {'+'.join(map(str, recipe.features))}"


def _pixels(recipe: Recipe) -> str:
    return _settings(recipe) if recipe.takes_picture else "table"


def _settings(recipe: Recipe, *ignored: str) -> str:
    """Every setting that bears on the pixels which features see."""
    later = ("format", "description", "features", "scale", "reducers", "classifier", *ignored)
    settings = dict(recipe) | {"region": "+".join(map(str, recipe.region))}
    return ", ".join(
        f"{key} {value}" for key, value in settings.items() if key not in later and value is not None
    )
