"""Reading the TOML files that people write: stations and recipes."""

from pathlib import Path
from typing import Any, TypeVar

import tomli
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from edge.errors import FileError, suggest


class Settings(BaseModel):
    """A TOML table in which a misspelt key is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f'unknown key "{key}"; {suggest(key, cls.model_fields)}')
        return table


S = TypeVar("S", bound=BaseModel)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomli.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise FileError(path, f"{error.strerror}; check the path") from error
    except UnicodeDecodeError as error:
        raise FileError(path, "it is not UTF-8 text; save it again as UTF-8") from error
    except tomli.TOMLDecodeError as error:
        line = error.doc.split("\n")[error.lineno - 1].strip()
        hint = "; write a path with / instead of \\" if "\\" in line else ""
        raise FileError(path, f"line {error.lineno} is not TOML ({error.msg}): {line[:80]}{hint}") from error


def read_settings(path: Path, kind: type[S]) -> S:
    """Validators find the file's folder in their context, for paths that are relative to it."""
    try:
        return kind.model_validate(read_toml(path), context={"folder": path.parent})
    except ValidationError as error:
        raise FileError(path, first_problem(error)) from error


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in problem["loc"])
    if problem["type"] == "missing":
        return f"{place} is missing; add it"
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    else:
        cause = f"{problem['msg'][0].lower()}{problem['msg'][1:]}, not {problem['input']!r:.60}"
    return f"{place}: {cause}" if place else cause
