"""Options that `train`, `evaluate` and `compare` share."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

from edge.commands._options import PATH


def listed_names(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.strip() for names in given for name in names.split(",") if name.strip())


sensors_option = click.option(
    "--sensors",
    type=PATH,
    metavar="TABLE",
    help="Readings or laboratory values: a row for each photo, by file name.",
)
weights_option = click.option(
    "--weights", type=PATH, help="A folder with the pretrained weights, to train offline."
)
group_option = click.option(
    "--group",
    help='What marks one fruit: "folder", a column of the table, or a regular expression for file names.',
)
_LAYOUT = (
    group_option,
    click.option(
        "--order", multiple=True, callback=listed_names, metavar="A,B,C", help="The classes along a scale."
    ),
    click.option(
        "--cascade", is_flag=True, help="Variety first, then its stage: folders are variety/stage/."
    ),
    sensors_option,
    click.option("--target", metavar="COLUMN", help="The table's column to predict: classes, or a number."),
    click.option(
        "--ignore", multiple=True, callback=listed_names, metavar="A,B", help="Columns that are not readings."
    ),
    click.option(
        "--keep",
        multiple=True,
        callback=listed_names,
        metavar="A,B",
        help="Columns that are readings, although they look like a count or a date.",
    ),
)


def layout_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Each is a field of `Layout`."""
    return reduce(lambda decorated, option: option(decorated), reversed(_LAYOUT), command)
