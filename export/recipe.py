"""A recipe: which regions, features, reducers and classifier make a model."""

from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from edge.errors import RipelineError, suggest
from edge.files import SHIPPED_MODELS
from edge.settings import Settings, first_problem, read_settings
from export.features import FEATURES
from export.features.regions import REGIONS, check_chain
from export.heads.classifiers import CLASSIFIERS
from export.heads.reducers import REDUCERS
from export.heads.scaling import SENSORS, Scale
from export.steps import Step, checked, component, parameters

FORMAT_VERSION = 1
MOST_COMBINATIONS = 1000

T = TypeVar("T")
Size = Annotated[int, Field(ge=32, le=1024)]
OneOrMore = Annotated[list[T], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]


def _any_feature(weight: Annotated[float, Field(gt=0, le=1000)] = 1.0) -> None:
    """The settings that every feature takes."""


def _region(step: Step) -> Step:
    return checked(step, parameters(component(step, REGIONS), supplied=["cutout"]))


def _feature(step: Step) -> Step:
    feature = component(step, FEATURES | {SENSORS: _any_feature})
    return checked(step, parameters(feature, supplied=["region", "weights"]) | parameters(_any_feature))


def _reducer(step: Step) -> Step:
    return checked(step, parameters(component(step, REDUCERS), supplied=["data"]))


def _classifier(step: Step) -> Step:
    learner = component(step, CLASSIFIERS)
    step = checked(step, parameters(learner), searchable=True)
    if (count := prod(map(len, learner.grid_with(step.settings).values()))) > MOST_COMBINATIONS:
        raise ValueError(
            f"its grid has {count} combinations, over the limit of {MOST_COMBINATIONS}; list fewer"
        )
    return step


class Recipe(Settings):
    format: Annotated[int, Field(ge=1)] = FORMAT_VERSION
    description: str = ""
    size: Size = 128
    masked_size: Size | None = None  # for a fruit that is cut out, and so fills its crop; left out, `size`
    background: Literal["auto", "keep"] = "auto"  # auto: mask the fruit if the photos have a plain background
    fit: Literal["pad", "stretch"] = "pad"
    copies: Annotated[int, Field(ge=0, le=64)] = 0  # turned and relit copies of each photo to train on
    region: OneOrMore[Annotated[Step, AfterValidator(_region)]] = [Step(name="whole")]
    features: OneOrMore[Annotated[Step, AfterValidator(_feature)]] = []  # none: a table's columns alone
    scale: Scale = "standard"
    reducers: OneOrMore[Annotated[Step, AfterValidator(_reducer)]] = []
    classifier: Annotated[Step, AfterValidator(_classifier)]

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer_format(cls, table: Any) -> Any:
        version = table.get("format") if isinstance(table, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise ValueError(
                f"it is in recipe format {version}, and this Ripeline reads up to {FORMAT_VERSION}; "
                "upgrade Ripeline"
            )
        return table

    @model_validator(mode="after")
    def _steps_fit_together(self) -> "Recipe":
        if any(step.name == "threshold" for step in self.region) and self.background != "keep":
            raise ValueError('the region "threshold" finds the object itself; add background = "keep"')
        check_chain(self.region, min(self.size, self.masked_size or self.size))
        return self

    @property
    def takes_picture(self) -> bool:
        return any(step.name != SENSORS for step in self.features)

    def side(self, masked: bool) -> int:
        """Of its crops, in pixels."""
        return (masked and self.masked_size) or self.size

    def but(self, **changes: Any) -> "Recipe":
        """A copy with some keys changed, checked as a file would be."""
        try:
            return Recipe.model_validate({**dict(self), **changes})
        except ValidationError as error:
            raise RipelineError(first_problem(error)) from error


def recipe_path(name: str) -> Path:
    """`name` is a recipe that ships with Ripeline, or a TOML file."""
    shipped = {path.stem: path for path in sorted(SHIPPED_MODELS.glob("*.toml"))}
    if name in shipped:
        return shipped[name]
    if name.lower().endswith(".toml") or Path(name).is_file():
        return Path(name)
    raise RipelineError(f'there is no recipe "{name}"; {suggest(name, shipped)}')


def read_recipe(name: str) -> Recipe:
    return read_settings(recipe_path(name), Recipe)
