"""A component as a recipe names it, checked against the signature of the function that implements it."""

import inspect
import json
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from edge.errors import suggest


class Step(BaseModel):
    """A component by name. Its other keys are its settings."""

    model_config = ConfigDict(frozen=True, extra="allow")

    name: str

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, step: Any) -> Any:
        if not isinstance(step, str | dict | Step):
            raise ValueError(
                f'write a name in quotes, or {{ name = "...", setting = ... }}, not {step!r:.60}'
            )
        return {"name": step} if isinstance(step, str) else step

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    def __str__(self) -> str:
        settings = ", ".join(
            f"{key}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for key, value in self.settings.items()
        )
        return f"{self.name}({settings})" if settings else self.name


def component(step: Step, registry: Mapping[str, Any]) -> Any:
    if step.name not in registry:
        raise ValueError(f'there is no "{step.name}"; {suggest(step.name, registry)}')
    return registry[step.name]


def parameters(function: Callable[..., Any], supplied: Collection[str] = ()) -> dict[str, inspect.Parameter]:
    """What a recipe may set: all but the parameters that Ripeline supplies."""
    declared = inspect.signature(function, eval_str=True).parameters
    return {name: parameter for name, parameter in declared.items() if name not in supplied}


def checked(step: Step, allowed: Mapping[str, inspect.Parameter], searchable: bool = False) -> Step:
    """The step with each value as its parameter's type. Where `searchable`, a list holds values to try."""
    settings: dict[str, Any] = {}
    for key, value in step.settings.items():
        if key not in allowed:
            way_out = suggest(key, allowed) if allowed else "it has none"
            raise ValueError(f'"{step.name}" has no setting "{key}"; {way_out}')
        place, kind = f'{key} of "{step.name}"', allowed[key].annotation
        if not (searchable and isinstance(value, list)):
            settings[key] = _as_kind(value, kind, place)
        elif value:
            settings[key] = [_as_kind(each, kind, place) for each in value]
        else:
            raise ValueError(f"{place} is an empty list; give at least one value")
    for key, parameter in allowed.items():
        if parameter.default is parameter.empty and key not in settings:
            raise ValueError(f'"{step.name}" needs a setting: write {{ name = "{step.name}", {key} = ... }}')
    return Step(name=step.name, **settings)


def _as_kind(value: Any, kind: Any, place: str) -> Any:
    try:
        if isinstance(value, bool) and kind is not bool:  # pydantic would read true as 1
            raise ValueError(f"{place} cannot be {str(value).lower()}; give a number or a name")
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        wanted = " or ".join(dict.fromkeys(map(_wanted, error.errors())))
        raise ValueError(f"{place} cannot be {value!r:.60}; it should be {wanted}") from error


def _wanted(problem: Mapping[str, Any]) -> str:
    """Pydantic's message, without its Python."""
    match problem["type"]:
        case "too_short" | "is_instance_of" | "sequence_str" | "tuple_type":
            return "a list of one or more, in [brackets]"
        case "too_long":
            return f"a list of at most {problem['ctx']['max_length']}"
    return problem["msg"].removeprefix("Input should be ").split(", unable")[0].split(", got")[0]


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))
