"""How near the rounds come, from a few labelled photos, to training on every label.

    python benchmarks/annotation_rounds.py SET FOLDER [--corrections 50]

SET has train/ and test/ splits, and first-labelled.txt with the names of the photos to start from. The
other training labels are hidden. With --corrections, one more round follows, in which the true labels
stand in for a person's corrections of that many queued photos. Run again, it carries on in FOLDER.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from export.annotations.reading import Annotations
from export.annotations.voc import voc_files
from export.annotations.writing import write_boxes
from export.finders.fitting import fit_detector
from export.labelling.rounds import annotate
from export.labelling.workspace import key_of
from export.recipe import recipe_path
from export.reports.rounds import print_outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--corrections", type=int, default=0)
    given = parser.parse_args()
    truth = Annotations(given.data).read("train")
    first = set((given.data / "first-labelled.txt").read_text().split())
    seed, pool = given.folder / "seed", sorted({each.photo.parent for each in truth.photos})
    if not seed.exists():
        write_boxes(seed, [each for each in truth.photos if each.photo.name in first], truth.classes, "yolo")
    job = seed, pool, given.folder / "rounds", recipe_path("detector"), fit_detector
    outcome = annotate(*job, rounds=given.rounds, test=given.data, queue=given.corrections or 50)
    print_outcome(outcome)

    if given.corrections:
        by_key = {key_of(each.photo): each for each in truth.photos}
        queued = sorted(outcome.review.glob("*.jpg"))[: given.corrections]
        corrected = [replace(by_key[key_of(copy)], photo=copy) for copy in queued]
        for name, text in voc_files(corrected, truth.classes):
            (outcome.review / name).write_text(text, encoding="utf-8")
        print(f"\nThe true labels stand in for a person on {len(corrected)} photos:")
        print_outcome(annotate(*job, rounds=1, test=given.data))


if __name__ == "__main__":
    main()
