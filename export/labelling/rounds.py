"""Repeated automatic annotation: train, let the model label the pool, keep what is sure, and train again."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from edge.files import write_whole
from edge.progress import console
from edge.settings import read_settings
from export.annotations.writing import write_boxes
from export.finders.evaluation import score_model
from export.finders.holdout import Division
from export.finders.recipe import DetectorRecipe, Plan, plan_for
from export.labelling.material import Material, gather
from export.labelling.proposals import Proposal, most_useful_first, propose
from export.labelling.workspace import Round, Workspace

if TYPE_CHECKING:
    from export.finders.fitting import FittedDetector

LEAST_GAIN = 0.005

Fit = Callable[
    [Division, list[str], Plan, Path], "FittedDetector"
]  # the loop works with any way to train a detector


@dataclass(frozen=True)
class Outcome:
    workspace: Workspace
    accepted: list[Proposal]
    doubtful: list[Proposal]
    review: Path
    labels: Path
    queued: int
    late: bool  # whether the held-out photos joined each round's training once they were scored


def annotate(
    data: Path,
    pool: Sequence[Path],
    folder: Path,
    recipe_path: Path,
    fit: Fit,
    *,
    rounds: int = 3,
    accept: float = 0.8,
    queue: int = 50,
    format_name: str = "yolo",
    test: Path | None = None,
    group: str | None = None,
) -> Outcome:
    """Up to `rounds` more rounds, after any that `folder` already holds."""
    recipe, workspace = read_settings(recipe_path, DetectorRecipe), Workspace(folder)
    material, ledger = gather(data, pool, test, group, workspace), workspace.ledger
    workspace.save()
    teaching = _digest([recipe, *((material.keys[each.photo], each.boxes) for each in material.by_people)])

    def proposed() -> list[Proposal]:
        return propose(workspace.model_of(ledger.kept.number), material.pool, accept)

    proposals = proposed() if ledger.rounds else []
    for _ in range(rounds):
        sure = [each for each in proposals if each.sure]
        accepted = _digest([material.keys[each.boxed.photo] for each in sure])
        peers = [each for each in ledger.rounds if each.teaching == teaching]
        if any(each.accepted == accepted for each in peers):
            console.print("Stopping: there are no new labels to learn from")
            break
        latest = _train_round(workspace, material, sure, recipe, fit, teaching, accepted)
        proposals = proposed()
        if peers and latest.held_out["map50"] < max(each.held_out["map50"] for each in peers) + LEAST_GAIN:
            console.print("Stopping: the model's own labels no longer help it")
            break
    return _hand_over(workspace, material, proposals, queue, format_name)


def _digest(parts: Sequence[object]) -> str:
    return hashlib.sha256("".join(sorted(map(repr, parts))).encode()).hexdigest()[:16]


def _train_round(
    workspace: Workspace,
    material: Material,
    sure: Sequence[Proposal],
    recipe: DetectorRecipe,
    fit: Fit,
    teaching: str,
    accepted: str,
) -> Round:
    """Each round starts from the pretrained weights, so that it inherits no earlier round's fit."""
    number, by_machine = len(workspace.ledger.rounds), [each.boxed for each in sure]
    console.print(f"Round {number}: {len(material.by_people)} photos by people, {len(sure)} by machine")
    plan = plan_for(recipe, [*material.by_people, *by_machine])
    fitted = fit(material.division(by_machine), material.classes, plan, workspace.checkpoint)
    write_whole(workspace.model_of(number), fitted.content)
    done = Round(
        number=number,
        by_people=len(material.by_people),
        corrected=material.corrected,
        by_machine=len(sure),
        teaching=teaching,
        accepted=accepted,
        held_out=fitted.card.scores,
        test=score_model(workspace.model_of(number), material.test) if material.test else None,
    )
    workspace.ledger.rounds.append(done)
    workspace.save()
    workspace.checkpoint.unlink(missing_ok=True)
    return done


def _hand_over(
    workspace: Workspace, material: Material, proposals: Sequence[Proposal], queue: int, format_name: str
) -> Outcome:
    ledger, accepted = workspace.ledger, [each for each in proposals if each.sure]
    doubtful = most_useful_first(proposals, material.groups)
    folder = workspace.round_folder(ledger.rounds[-1].number)
    review, labels = folder / "review", folder / format_name
    write_whole(workspace.model, workspace.model_of(ledger.kept.number).read_bytes())
    if doubtful and not review.exists():
        workspace.queue(review, doubtful[:queue], material.classes)
    if not labels.exists():
        workspace.record_origins(folder, accepted)
        photos = [*material.by_people, *(each.boxed for each in accepted)]
        write_boxes(labels, photos, material.classes, format_name)

    return Outcome(workspace, accepted, doubtful, review, labels, queue, not material.validation)
