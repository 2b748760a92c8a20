"""Scores in sentences, the same in a terminal and in a report."""

from edge.model.figures import figure
from export.datasets.dataset import some
from export.scores import Scores
from export.training.advice import CANNOT_TELL, KEEP, SWITCH

RARE = 0.1  # of the largest class
PROMISING = 0.8  # a mean recall that only a handful of fruit could leave in doubt

_OPENINGS = {
    SWITCH: "Switch from {} to the new model",
    KEEP: "Keep the old model, {}",
    CANNOT_TELL: "Cannot tell whether to switch from {}",
}


def verdicts(scores: Scores) -> list[str]:
    """What must be read before any figure."""
    found = []
    if against := scores.get("against"):
        opening = _OPENINGS[against["decision"]].format(against["model"])
        found.append(f"{opening}: {against['why']}. Changed: {'; '.join(against['changes']) or 'nothing'}.")
    has_choice = len(scores["by_class"]) > 1 if "by_class" in scores else True
    if has_choice and not scores["beats_guessing"] and scores.get("sorted") != 0:
        if scores.get("recall", 0) > PROMISING:
            found.append(f"These {scores['of']} are too few to show that this model is better than guessing.")
        else:
            found.append(f"This model is no better than guessing, as far as these {scores['of']} can show.")
    return found


def sorting(scores: Scores) -> list[str]:
    """What a user gets."""
    share = f"Would sort {scores['sorted']:.1%} of {_data(scores)}"
    share += f" (95% interval {span(scores['sorted_interval'])})"
    error, reach = scores["error_when_sure"], scores["error_when_sure_interval"]
    if not scores["sorted"]:
        wrong = ""
    elif "accuracy" in scores:
        wrong = f", and {error:.1%} of those wrongly ({span(reach)})"
    else:
        wrong = f", with {scores['target']} off by {figure(error)} on average"
        wrong += f" ({' to '.join(map(figure, reach))})" if reach else ""
    others = f"{scores['unsure']:.1%} were unsure and {scores['unknown']:.1%} unknown."
    others += f" {scores['blemished']:.1%} were blemished." if "blemished" in scores else ""
    return [f"{share}{wrong}.", others]


def grouping_doubts(scores: Scores) -> list[str]:
    """These belong with the headline, which they qualify."""
    found = []
    if scores.get("same_fruit"):
        found.append(
            "These have too few separate fruit, so their score is of the same fruit and says nothing about "
            f"new ones: {some(scores['same_fruit'], 12)}."
        )
    evidence = "readings" if scores["of"] == "rows" else "pictures"
    cannot_tell = f"The {evidence} cannot tell which {scores['of']} are of the same fruit"
    way_out = "Give --group to settle it."
    if (error := scores.get("error_without_look_alikes")) is not None:
        left = f"accuracy is {1 - error:.1%}" if "accuracy" in scores else f"the error is {figure(error)}"
        found.append(
            f"{cannot_tell}, and this score may flatter: with look-alikes held out together, {left}. "
            f"The intervals allow for that. {way_out}"
        )
    elif scores.get("groups_guessed"):
        found.append(
            f"{cannot_tell}. They fall into bunches of look-alikes, and each was taken for one fruit, "
            f"so this score may be too low. {way_out}"
        )
    return found


def summary(scores: Scores) -> str:
    """Of every sample, whatever its status."""
    if "accuracy" in scores:
        return (
            f"Accuracy {scores['accuracy']:.1%} (95% interval {span(scores['interval'])}) on {_data(scores)}."
        )
    return (
        f"{scores['target']} is off by {figure(scores['mae'])} on average, and by at most "
        f"{figure(scores['within'])} in 95% of {_data(scores)}. RMSE {figure(scores['rmse'])}, "
        f"against {figure(scores['deviation'])} for always giving the mean."
    )


def span(shares: list[float]) -> str:
    return f"{shares[0]:.1%} to {shares[1]:.1%}"


def _data(scores: Scores) -> str:
    return f"{scores['samples']} {'' if scores.get('trained_on') else 'held-out '}{scores['of']}"


def cautions(scores: Scores) -> list[str]:
    found = []
    if scores.get("trained_on"):
        found.append(
            f"The model was trained on {scores['trained_on']} of these {scores['of']}, which flatters it."
        )
    if scores.get("not_found"):
        counted = "count as wrong" if "accuracy" in scores else "were left out"
        found.append(f"No fruit was found in {scores['not_found']} photos, which {counted}.")
    counts = {name: each["samples"] for name, each in scores.get("by_class", {}).items()}
    if rare := [f"{name} ({n})" for name, n in counts.items() if 0 < n < RARE * max(counts.values())]:
        found.append(
            f"The classes are very unequal, so accuracy says little about {some(rare, 12)}. "
            f"With every class weighed alike it is {scores['recall']:.1%}."
        )
    return found


def comparison_cautions(against: Scores) -> list[str]:
    found = []
    if not against["knows_its_training"]:
        found.append(
            f"{against['model']} does not record what it was trained on. Any such photos flatter it."
        )
    if against["left_out"]:
        found.append(f"Left out: {against['left_out']} new views of fruit that only the old model had seen.")
    if not all(part["trained_old"] for part in against["parts"]):
        found.append(
            "Any corrections were picked as the old model's mistakes, so their row flatters the new one."
        )
    return found
