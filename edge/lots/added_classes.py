"""Classes that people add under Teach, such as rotten, before any model knows them."""

from collections.abc import Sequence
from unicodedata import normalize

from edge.errors import RipelineError
from edge.files import check_class_name
from edge.lots.book import Book, folded

MOST_ADDED = 20  # each is a button on every fruit's card


def added_classes(book: Book) -> list[str]:
    """Those that the latest model lacks. Each lasts for as long as some fruit has it."""
    query = "SELECT correction FROM amendment WHERE correction NOT NULL GROUP BY 1 ORDER BY min(fruit)"
    return [name for (name,) in book.sql(query) if name not in book.model().grades]


def as_new_class(book: Book, typed: str, known: Sequence[str]) -> str:
    """Or as the `known` class that it is another spelling of."""
    if same := next((name for name in known if folded(name) == folded(typed)), None):
        return same
    name = normalize("NFC", " ".join(typed.split()))
    is_cascade = all("/" in each for each in book.model().classes)
    if is_cascade and name.count("/") != 1:
        raise RipelineError("this model's classes are written as variety/stage; write the new one so too")
    for folder in name.split("/") if is_cascade else [name]:
        check_class_name(folder)
    if len(added_classes(book)) >= MOST_ADDED:
        raise RipelineError(
            f"{MOST_ADDED} classes have been added already; retrain the model with those first"
        )
    return name
