"""Writing a model file, with its report and its index of training photos."""

from dataclasses import dataclass
from pathlib import Path

from edge.files import write_whole
from edge.model.card import Card
from edge.model.similar import index_path, packed_index
from export.graphs.model_file import build, sealed
from export.reports.finder import Lesson, finder_section
from export.reports.training import training_report
from export.scores import Scores
from export.training.fitting import Fitted
from export.training.measured import Measured, card_of
from export.training.parity import check_parity


@dataclass(frozen=True)
class Trained:
    card: Card
    model: Path
    report: Path


def write_model(
    model: Path, measured: Measured, fitted: Fitted, remarks: Scores, lesson: Lesson | None = None
) -> Trained:
    """The model goes last, so that a failure leaves an older one as it was."""
    dataset, extractor, examples = measured.dataset, measured.extractor, measured.examples
    card, graph = (
        card_of(measured, fitted, remarks),
        build(extractor.inputs, fitted.graph(extractor.features)),
    )
    if lesson:
        graph, card = lesson.finder.joined(graph, card, dataset)
    content = sealed(graph, card)
    check_parity(content, fitted, dataset, examples, extractor.rule)

    report, section = model.with_suffix(".html"), finder_section(lesson, content) if lesson else None
    write_whole(
        report, training_report(model.name, card, dataset, fitted.held_out, section).encode(errors="replace")
    )
    if extractor.rule:
        labels = [sample.label for sample in dataset.samples]
        index = packed_index(model, content, dataset.photos, labels, fitted.embedding.apply(examples.plain))
        write_whole(index_path(model), index)
    write_whole(model, content)
    return Trained(card, model, report)
