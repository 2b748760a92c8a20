"""Writing a model file, with its report and its index of training photos."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from edge.files import write_whole
from edge.model.card import Card
from edge.model.similar import index_path, packed_index
from export.blemishes.teaching import Blemishes
from export.graphs.model_file import build, sealed
from export.jobs.keeping import Destination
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
    kept: Path | None  # where the model that was there before went


def write_model(
    destination: Destination,
    measured: Measured,
    fitted: Fitted,
    remarks: Callable[[Card], Scores],
    lesson: Lesson | None = None,
    blemishes: Blemishes | None = None,
) -> Trained:
    """The model goes last, so that a failure leaves an older one as it was. `remarks` join its scores."""
    dataset, extractor, examples = measured.dataset, measured.extractor, measured.examples
    model = destination.path
    card, outputs = card_of(measured, fitted, model), fitted.graph(extractor.features)
    if blemishes:
        card, outputs = blemishes.declared(card), outputs | blemishes.outputs
    graph = build(extractor.inputs, outputs)
    if lesson:
        graph, card = lesson.finder.joined(graph, card, dataset)
    card = card.model_copy(update={"scores": card.scores | remarks(card)})
    content = sealed(graph, card)
    check_parity(content, fitted, dataset, examples, extractor.rule)

    report, section = model.with_suffix(".html"), finder_section(lesson, content) if lesson else None
    page = training_report(model.name, card, dataset, fitted.held_out, section, blemishes)
    kept = destination.make_way()
    write_whole(report, page.encode(errors="replace"))
    if extractor.rule:
        labels = [sample.label for sample in dataset.samples]
        index = packed_index(model, content, dataset.photos, labels, fitted.embedding.apply(examples.plain))
        write_whole(index_path(model), index)
    write_whole(model, content)
    return Trained(card, model, report, kept)
