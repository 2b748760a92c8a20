"""A recipe: which regions, features, reducers and classifier make a model."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from edge.errors import RipelineError, suggest
from edge.files import SHIPPED_MODELS
from edge.settings import Settings, read_settings
from export.features import FEATURES
from export.heads.classifiers import CLASSIFIERS

FORMAT_VERSION = 1


class Step(BaseModel):
    """A component by name. Its other keys are its settings."""

    model_config = ConfigDict(frozen=True, extra="allow")

    name: str

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, step: Any) -> Any:
        return {"name": step} if isinstance(step, str) else step

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Recipe(Settings):
    format: Annotated[int, Field(le=FORMAT_VERSION)] = FORMAT_VERSION
    description: str = ""
    size: Annotated[int, Field(ge=32, le=1024)] = 128
    background: Literal["auto", "keep"] = "auto"  # auto: mask the fruit if the photos have a plain background
    fit: Literal["pad", "stretch"] = "pad"
    copies: Annotated[int, Field(ge=0, le=64)] = 0  # turned and relit copies of each photo to train on
    features: Annotated[list[Step], Field(min_length=1)]
    classifier: Step

    @field_validator("features")
    @classmethod
    def _known_features(cls, steps: list[Step]) -> list[Step]:
        return [_known(step, FEATURES) for step in steps]

    @field_validator("classifier")
    @classmethod
    def _known_classifier(cls, step: Step) -> Step:
        return _known(step, CLASSIFIERS)


def _known(step: Step, registry: dict[str, Any]) -> Step:
    if step.name not in registry:
        raise ValueError(f'there is no "{step.name}"; {suggest(step.name, registry)}')
    return step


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
