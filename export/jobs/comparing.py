"""`compare`: where its results may go."""

from collections.abc import Sequence
from pathlib import Path

from edge.errors import RipelineError
from edge.files import check_output
from export.comparison.saving import check_folder, recipe_file
from export.jobs.keeping import Destination, check_spares


def check_outputs(
    report: Path, model: Path | None, tables: Path | None, inputs: Sequence[Path | str | None]
) -> None:
    """Before any long work."""
    check_output(report, ".html")
    check_spares([report, recipe_file(report)], inputs)
    if model:
        Destination.of(model).check_spares(inputs)
        if model.with_suffix(".html").resolve() == report.resolve():
            raise RipelineError(f"{report} will be the winner's own report; give --report another name")
    if tables:
        check_folder(tables)
        check_spares(tables.glob("*.csv"), inputs)
