import sys
from pathlib import Path

import click

from edge.commands._options import records_argument


@click.command()
@records_argument
@click.option("--csv", "as_csv", is_flag=True, help="Print a row per fruit instead of the counts.")
def command(source: Path, as_csv: bool) -> None:
    """Show what a station has graded.

    Example: ripeline report station.toml --csv > fruit.csv
    """
    from edge.commands._notices import print_notices
    from edge.lots.summary import print_summary, write_csv
    from edge.station.config import records_of

    records = records_of(source)
    print_notices(records)
    if as_csv:
        write_csv(records, sys.stdout)
    else:
        print_summary(records)
