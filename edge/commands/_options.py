"""Arguments that several subcommands share."""

from pathlib import Path

import click

# Existence is checked by whatever opens the path, which can also say what belongs there.
PATH = click.Path(path_type=Path)

model_argument = click.argument("model", type=PATH)
station_argument = click.argument("station_file", type=PATH, metavar="STATION.toml")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
records_argument = click.argument("source", type=PATH, metavar="STATION.toml|RECORDS")
