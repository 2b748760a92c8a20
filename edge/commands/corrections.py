from pathlib import Path

import click

from edge.commands._options import PATH


@click.command()
@click.argument("source", type=PATH, metavar="STATION.toml|RECORDS")
@click.option("-o", "--output", type=PATH, required=True, help="The folder to hold a folder per class.")
def command(source: Path, output: Path) -> None:
    """Save the fruit that operators corrected, for retraining.

    Example: ripeline corrections station.toml -o corrected
    """
    from edge.lots.teaching import export_corrections
    from edge.station.config import records_of

    classes = export_corrections(records_of(source), output)
    if not classes:
        click.echo("No grade has been corrected yet; the page's Teach screen does that")
        return
    click.echo(f"{output}: {', '.join(f'{count} {name}' for name, count in classes.items())}")
    click.echo(f"Next: ripeline train PHOTOS {output} --against OLD.onnx -o NEW.onnx")
