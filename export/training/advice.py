"""Whether a retrained model should take the old one's place, and what differs between the two."""

from edge.model.card import Card
from export.datasets.classes import folded
from export.datasets.dataset import some
from export.scores import Scores
from export.training.inheritance import as_option, layout_of, recipe_of

SWITCH, KEEP, CANNOT_TELL = "switch", "keep", "cannot tell"


def advise(old: Card, new: Card, compared: Scores) -> Scores:
    decision, why = _decide(old, new, compared)
    return {"decision": decision, "why": why, "changes": _changes(old, new)}


def _decide(old: Card, new: Card, compared: Scores) -> tuple[str, str]:
    parts, lost, gained = (
        compared["parts"],
        _only_in(old.classes, new.classes),
        _only_in(new.classes, old.classes),
    )
    better, worse = (sum(part[side] for part in parts) for side in ("better_on", "worse_on"))
    tally = f"better on {better} fruit and worse on {worse}"
    if lost and gained:
        return (
            CANNOT_TELL,
            f"it has {some(gained)} in place of {some(lost)}, and only you know which you need",
        )
    if lost:
        return KEEP, f"the new one can never say {some(lost)}; train on the old {new.scores['of']} too"
    if harmed := [part["source"] for part in parts if part["verdict"] == "worse"]:
        return KEEP, f"the new one is clearly worse on {some(list(dict.fromkeys(harmed)))}"
    if len(new.classes) == 1:
        return CANNOT_TELL, "with one class there are no grades to compare"
    if not new.scores["beats_guessing"]:
        return KEEP, "the new one is no better than guessing"
    if compared["only_corrections"]:
        return CANNOT_TELL, "these are all the old one's mistakes; train on the old photos too"
    if gained and old.ordered and not new.ordered:
        return (
            KEEP,
            f"the new one gives no ripeness, as {some(gained)} has no place in the order; give --order",
        )
    if gained:
        return SWITCH, f"it also knows {some(gained)}, and is not clearly worse on anything"
    if better > worse and any(part["verdict"] == "better" for part in parts):
        return SWITCH, f"it is {tally}, which is more than luck"
    if not parts:
        return (
            CANNOT_TELL,
            "there is no fruit that both can be tested on; add some that the old one never saw",
        )
    if not better + worse:
        return CANNOT_TELL, "they do equally well on every fruit here"
    return CANNOT_TELL, f"the new one is {tally}, which could be luck; collect more corrections"


def _changes(old: Card, new: Card) -> list[str]:
    changes = [
        f"{verb} {noun}: {some(names, 8)}"
        for noun, before, after in (
            ("classes", old.classes, new.classes),
            ("readings", old.sensors, new.sensors),
        )
        for verb, names in (("lost", _only_in(before, after)), ("new", _only_in(after, before)))
        if names
    ]
    before, after = _settings(old), _settings(new)
    changes += [f"{before[name]} became {now}" for name, now in after.items() if before.get(name, now) != now]
    recipes = recipe_of(old), recipe_of(new)
    if recipes[0] and recipes[1] and recipes[0][0] == recipes[1][0] and recipes[0] != recipes[1]:
        changes.append("the recipe's settings")
    return changes


def _settings(card: Card) -> dict[str, str]:
    layout = layout_of(card)
    options = {name: getattr(layout, name) for name in ("order", "group", "cascade", "target")}
    settings = {name: as_option(name, value) if value else f"no --{name}" for name, value in options.items()}
    settings["recipe"] = f"recipe {card.recipe.get('name', 'unknown')}"
    if samples := card.scores.get("samples"):
        settings["samples"] = f"{samples} {card.scores.get('of', 'photos')}"
    if card.crop:
        settings["finder"] = "a finder" if card.detect else "no finder"
        settings["crop"] = "grading cut-out fruit" if card.crop.masked else "grading whole pictures"
        settings["colour"] = "calibrated colour" if card.colour_calibrated else "uncalibrated colour"
    return settings


def _only_in(names: list[str], others: list[str]) -> list[str]:
    return [name for name in names if folded(name) not in map(folded, others)]
