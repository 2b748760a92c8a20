"""The `ripeline` command. Subcommands are found through entry points and loaded on use."""

import io
import pkgutil
import sys
import warnings
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

import click

from edge.errors import RipelineError

_DETECT_LIBRARIES = ("torch", "torchvision", "timm", "transformers")


@cache
def _commands() -> dict[str, tuple[str, str]]:
    """Each subcommand's module, and the extra that installs what it needs."""
    return {
        module.name.rstrip("_").replace("_", "-"): (f"{entry.value}.{module.name}", entry.name)
        for entry in entry_points(group="ripeline.commands")
        for module in pkgutil.iter_modules(entry.load().__path__)
        if not module.name.startswith("_")
    }


class _Ripeline(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_commands())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(_commands()[cmd_name][0]).command if cmd_name in _commands() else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RipelineError as error:
            raise click.ClickException(str(error)) from error
        except ModuleNotFoundError as error:
            name = ctx.invoked_subcommand or ""
            extra = "detect" if error.name in _DETECT_LIBRARIES else _commands()[name][1]
            wanted = "." if extra == "edge" else f".[{extra}]"
            raise click.ClickException(
                f"`ripeline {name}` needs {error.name}, which is not installed; "
                f'in a clone of Ripeline, run: pip install "{wanted}"'
            ) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}") from error


@click.group(
    cls=_Ripeline, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="ripeline")
def main() -> None:
    """Train a fruit grader from folders of photos, and run it offline on a small board."""
    # Redirected output on Windows is in a code page that lacks most scripts.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.filterwarnings("ignore", module=r"PIL\.")  # remarks on large photos and malformed EXIF
