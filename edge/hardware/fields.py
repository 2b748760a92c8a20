"""Kinds of value in a station file that read the same whichever system it was saved on."""

import unicodedata
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ValidationInfo


def beside_the_file(written: Any, info: ValidationInfo) -> Any:
    if not isinstance(written, str):
        return written
    if not written or min(written) < " ":  # in TOML, the \n of "models\new.onnx" is a line break
        raise ValueError(f"{written!r} is not a path; write one, with / between its folders")
    return (info.context or {}).get("folder", Path()) / written.replace("\\", "/")


FilePath = Annotated[Path, BeforeValidator(beside_the_file)]
Name = Annotated[str, AfterValidator(lambda name: unicodedata.normalize("NFC", name))]
