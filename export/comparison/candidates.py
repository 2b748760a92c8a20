"""The recipes to compare: each given recipe, with every combination of the given parts swapped in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import tomli

from edge.errors import RipelineError
from export.recipe import Recipe
from export.steps import Step

MAX_CANDIDATES = 5000
_SIZED = ("pca", "lda", "ica", "ecfs", "mcfs")


@dataclass(frozen=True)
class Candidate:
    base: str  # the name of the recipe that it began as
    recipe: Recipe

    @property
    def dimensions(self) -> int | None:
        return self.recipe.reducers[-1].settings.get("dimensions") if self.recipe.reducers else None

    def within(self, features: int, classes: int) -> "Candidate":
        """With no more dimensions than the data has, so that no row claims a size that it did not get."""
        reducers = self.recipe.reducers
        most = min(features, classes - 1) if any(step.name == "lda" for step in reducers) else features
        if (self.dimensions or 0) <= most:
            return self
        last = reducers[-1].model_dump() | {"dimensions": most}
        return Candidate(self.base, self.recipe.but(reducers=[*reducers[:-1], last]))

    @property
    def parts(self) -> dict[str, str]:
        """In words. A classifier's grid is left out, since it is the same in every row."""
        recipe = self.recipe
        reducers = [*recipe.reducers[:-1], *(_without(step, "dimensions") for step in recipe.reducers[-1:])]
        grid = [key for key, value in recipe.classifier.settings.items() if isinstance(value, list)]
        return {
            "recipe": self.base,
            "region": "+".join(map(str, recipe.region)),
            "features": "+".join(map(str, recipe.features)) or "sensors",
            "reducer": "+".join(map(str, reducers)) or "none",
            "dimensions": str(self.dimensions or ""),
            "classifier": str(_without(recipe.classifier, *grid)),
        }


@dataclass(frozen=True)
class Choices:
    """As typed: commas part the alternatives, + joins steps, and settings go in brackets."""

    regions: Sequence[str] = ()
    features: Sequence[str] = ()
    reducers: Sequence[str] = ()
    dimensions: Sequence[str] = ()
    classifiers: Sequence[str] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())


def combine(bases: Sequence[Candidate], choices: Choices) -> list[Candidate]:
    swaps = {
        "region": _chains(choices.regions),
        "features": _chains(choices.features),
        "reducers": _chains(choices.reducers),
        "classifier": [_step(text) for text in _alternatives(choices.classifiers)],
    }
    swaps = {key: alternatives for key, alternatives in swaps.items() if alternatives}
    sizes = _sizes(choices.dimensions)
    if len(bases) * prod(map(len, swaps.values())) * max(1, len(sizes)) > MAX_CANDIDATES:
        raise RipelineError(f"that is over the limit of {MAX_CANDIDATES} combinations; compare fewer at once")
    candidates = []
    for base, swapped in product(bases, product(*swaps.values())):
        changes = dict(zip(swaps, swapped, strict=True))
        if any(step["name"] == "threshold" for step in changes.get("region", ())):
            changes["background"] = "keep"  # that region finds the object itself
        reducers = changes.pop("reducers", [step.model_dump() for step in base.recipe.reducers])
        for size in sizes if sizes and reducers and reducers[-1]["name"] in _SIZED else [None]:
            sized = [*reducers[:-1], reducers[-1] | {"dimensions": size}] if size else reducers
            candidates.append(Candidate(base.base, base.recipe.but(**changes, reducers=sized)))
    if sizes and not any(each.dimensions for each in candidates):
        raise RipelineError(f"--dimensions needs a reducer to size; add --reducer, with {', '.join(_SIZED)}")
    return distinct(candidates)


def distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    first: dict[str, Candidate] = {}
    for each in candidates:
        first.setdefault(each.recipe.model_dump_json(exclude={"description"}), each)
    return list(first.values())


def _alternatives(typed: Sequence[str]) -> list[str]:
    return [each for text in typed for each in _split(text, ",")]


def _split(text: str, separator: str) -> list[str]:
    """Outside brackets."""
    return [part.strip() for part in re.split(rf"[{separator}](?![^(]*\))", text) if part.strip()]


def _chains(typed: Sequence[str]) -> list[Any]:
    return [[_step(step) for step in _split(text, "+") if step != "none"] for text in _alternatives(typed)]


def _step(text: str) -> Any:
    """`svm(kernel=rbf, C=[1, 10])` is TOML's inline table, with quotes optional."""
    name, _, settings = text.removesuffix(")").partition("(")
    quoted = re.sub(r'"[^"]*"|(?<![\w.])([a-zA-Z][\w-]*)(?![\w-]|\s*=)', _quoted, settings)
    try:
        return tomli.loads(f"step = {{ {quoted} }}")["step"] | {"name": name.strip()}
    except tomli.TOMLDecodeError as error:
        raise RipelineError(f"cannot read {text}; write it like svm(kernel=rbf, C=[1, 10])") from error


def _quoted(match: re.Match[str]) -> str:
    return match[0] if match[1] in (None, "true", "false") else f'"{match[0]}"'


def _sizes(typed: Sequence[str]) -> list[int]:
    sizes: list[int] = []
    for text in _alternatives(typed):
        match = re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", text)
        if not match or not 0 < int(match[1]) <= int(match[2] or match[1]):
            raise RipelineError(f"cannot read --dimensions {text}; write it like 2,4,8 or 1-9")
        sizes += range(int(match[1]), int(match[2] or match[1]) + 1)
    return sizes


def _without(step: Step, *keys: str) -> Step:
    return Step(name=step.name, **{key: value for key, value in step.settings.items() if key not in keys})
