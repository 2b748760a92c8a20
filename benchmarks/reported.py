"""What `train` reports of each public set, with no options, beside what its test split then gives.

    python benchmarks/reported.py DATA [SET...]

Of a set with boxes only the grader is trained, and it is scored on the labelled boxes.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from export.datasets.dataset import Layout
from export.jobs.boxes import read_fruit
from export.jobs.keeping import Destination
from export.jobs.saving import write_model
from export.scores import Scores
from export.training.evaluation import evaluate
from export.training.measured import measure, recipe_for

INTERVALS = {
    "sorted": "sorted_interval",
    "error_when_sure": "error_when_sure_interval",
    "accuracy": "interval",
}
DOUBTS = {
    "same_fruit": "same fruit",
    "groups_guessed": "cannot tell",
    "error_without_look_alikes": "cannot tell",
}


def reported_and_tested(data: Path) -> tuple[Scores, Scores]:
    dataset = read_fruit([data], Layout())
    measured = measure(dataset, *recipe_for(dataset, "default"))
    with TemporaryDirectory() as scratch:
        trained = write_model(Destination(Path(scratch, "m.onnx")), measured, measured.fit(), lambda card: {})
        return trained.card.scores, evaluate(trained.model, data)


def main(data: Path, names: list[str]) -> None:
    print("| set | groups | sorted | test | wrong among those | test | accuracy | test | `train` adds |")
    for name in names or sorted(split.parent.name for split in data.glob("*/test")):
        reported, tested = reported_and_tested(data / name)
        cells = [f"`{name}`", f"{reported['groups']} of {reported['samples']}"]
        for score, interval in INTERVALS.items():
            low, high = (100 * each for each in reported[interval])
            cells += [f"{100 * reported[score]:.1f} ({low:.0f} to {high:.0f})", f"{100 * tested[score]:.1f}"]
        cells.append(", ".join({words for key, words in DOUBTS.items() if reported.get(key)}))
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
