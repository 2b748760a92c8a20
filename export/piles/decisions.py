"""What a person has decided. It is all replayed from their actions, so any of those can be undone."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic import BaseModel

from export.piles.contents import FruitView

LEFT_OUT = ""  # the label of a fruit that is to be neither learnt nor proposed


class Action(BaseModel):
    words: str  # for the Undo button
    labels: dict[int, str | None] = {}  # by view; None takes a label off
    renamed: dict[str, str] = {}  # classes
    outlines: dict[int, bool] = {}  # views that are added or removed
    checked: int | None = None  # a picture whose outlines are all right
    order: list[str] | None = None  # stages along a scale
    by_taps: bool = False  # puts aside what was found with no teaching
    search: int | None = None  # asks the teachers to find the rest


@dataclass
class Decisions:
    labels: dict[int, str | None] = field(default_factory=dict)
    confirmed: set[int] = field(default_factory=set)  # views whose label has had a second look
    outlines: dict[int, bool] = field(default_factory=dict)
    checked: set[int] = field(default_factory=set)
    order: list[str] = field(default_factory=list)
    by_taps: bool = False
    searches: list[int] = field(default_factory=list)
    named: dict[str, None] = field(default_factory=dict)  # classes in the order of their first use

    @classmethod
    def after(cls, actions: Iterable[Action]) -> "Decisions":
        decisions = cls()
        for action in actions:
            decisions.apply(action)
        return decisions

    def apply(self, action: Action) -> None:
        self.confirmed |= {view for view in action.labels if self.labels.get(view)}
        self.labels |= action.labels
        self.named |= dict.fromkeys(filter(None, action.labels.values()))
        self.outlines |= action.outlines
        self.checked |= {action.checked} if action.checked else set()
        self.order = self.order if action.order is None else action.order
        self.by_taps |= action.by_taps
        self.searches += [action.search] if action.search else []
        if new := action.renamed:
            self.labels = {view: name and new.get(name, name) for view, name in self.labels.items()}
            self.named = dict.fromkeys(new.get(name, name) for name in self.named)
            self.order = list(dict.fromkeys(new.get(name, name) for name in self.order))

    def keeps(self, view: FruitView) -> bool:
        if view.is_untaught and self.by_taps:
            return False
        if view.search and view.search not in self.searches:
            return False
        return self.outlines.get(view.id, view.origin != "person")
