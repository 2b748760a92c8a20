"""The folder that `label` writes, as `train` takes it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from edge.errors import FileError
from edge.settings import first_problem
from export.annotations.coco import FILE_NAME
from export.datasets.dataset import Layout

FORMAT_VERSION = 1
MANIFEST, PHOTOS, SCENES = "ripeline-labels.json", "photos", "scenes"
# Among the scenes' labels these two are crowds, which nothing is scored on.
NO_CLASS, IN_DOUBT = "(fruit with no class)", "(may be fruit)"


class Manifest(BaseModel, extra="forbid"):
    format: Annotated[int, Field(le=FORMAT_VERSION)] = FORMAT_VERSION
    order: tuple[str, ...] = ()  # if every class is a stage


def opened_out(sources: list[Path], layout: Layout) -> tuple[list[Path], Layout, list[Path]]:
    """Each such folder as its class folders. With them come its stages' order, and its outlined scenes."""
    manifests = {source: _manifest(source) for source in sources if (source / MANIFEST).is_file()}
    for folder in manifests:
        if not (folder / PHOTOS).is_dir():
            raise FileError(folder, "no fruit in it has a class yet; give some one with `ripeline label`")
    if manifests and len(sources) == 1 and not layout.order:
        layout = replace(layout, order=manifests[sources[0]].order)
    scenes = [folder / SCENES for folder in manifests if is_outlined(folder / SCENES)]
    return [source / PHOTOS if source in manifests else source for source in sources], layout, scenes


def is_outlined(scenes: Path) -> bool:
    return (scenes / FILE_NAME).is_file() and (scenes.absolute().parent / MANIFEST).is_file()


def _manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except ValidationError as error:
        cause = f"it is damaged or from a newer Ripeline ({first_problem(error)})"
        raise FileError(folder / MANIFEST, f"{cause}; `ripeline label` writes it again") from error
