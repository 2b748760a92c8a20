"""Which finder a model's card asks for."""

from edge.model.card import Card
from edge.model.runtime import Runtime
from edge.vision.crop import CropRule
from edge.vision.finder import Finder, WholeFinder
from edge.vision.learnt import LearntFinder
from edge.vision.plain import PlainFinder


def finder_for(card: Card, runtime: Runtime) -> Finder:
    if card.detect:
        return LearntFinder(runtime.find, card.detect)
    return untaught_finder(card.crop)


def untaught_finder(rule: CropRule | None) -> Finder:
    return PlainFinder(rule.plump) if rule and rule.masked else WholeFinder()
