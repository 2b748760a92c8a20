import shlex
from pathlib import Path

import click

from edge.commands._options import PATH, records_argument


@click.command()
@records_argument
@click.option("-o", "--output", type=PATH, required=True, help="The folder to hold a folder per class.")
def command(source: Path, output: Path) -> None:
    """Save the fruit that operators corrected, for retraining.

    Example: ripeline corrections station.toml -o corrected
    """
    from edge.commands._notices import print_notices
    from edge.files import check_not_among
    from edge.lots.teaching import export_corrections
    from edge.records.database import CROPS_FOLDER
    from edge.station.config import records_of

    records = records_of(source)
    check_not_among(output, [records / CROPS_FOLDER])
    print_notices(records)
    export = export_corrections(records, output)
    for words in export.left_as_filed:
        click.echo(f"Left as you filed it: {words}")
    if export.without_photo:
        click.echo(
            f"{export.without_photo} corrected, with no photo; [crops] says how many the station keeps"
        )
    if export.photos:
        click.echo(f"{output}: {', '.join(f'{count} {name}' for name, count in export.photos.items())}")
        click.echo(f"Next: ripeline train PHOTOS {shlex.quote(str(output))} --against OLD.onnx -o NEW.onnx")
    elif not (export.without_photo or export.left_as_filed):
        click.echo("No grade has been corrected yet; the page's Teach screen does that")
