"""A few photos of each grade in a lot, for its report."""

from collections import defaultdict

from edge.lots.book import AMENDED_FRUIT, COUNTS_AS, Book
from edge.lots.tally import Stretch

PER_GRADE = 3
LOOKED_AT = 400
LOTS_WITH_SAMPLES = 1000  # older lots lose theirs, or they would fill the card

_GRADES = f"""
    SELECT fruit.id, {COUNTS_AS} FROM {AMENDED_FRUIT} WHERE fruit.id IN ({{ids}}) AND NOT coalesce(undone, 0)
"""


def samples(book: Book, lot: int, stretch: Stretch) -> dict[str, dict[int, bytes]]:
    """JPEGs by grade and fruit. A closed lot shows those that it kept."""
    if stretch.last is None:
        return _choose(book, _spread(book, stretch))
    return _choose(book, [row[0] for row in book.sql("SELECT fruit FROM photo WHERE sample_of = ?", [lot])])


def keep_samples(book: Book, lot: int, stretch: Stretch) -> None:
    for photos in _choose(book, _spread(book, stretch)).values():
        for fruit in photos:
            book.keep_photo(fruit, sample_of=lot)
    book.sql(
        "DELETE FROM photo WHERE sample_of = ? AND fruit NOT IN (SELECT fruit FROM amendment)",
        [lot - LOTS_WITH_SAMPLES],
    )


def _spread(book: Book, stretch: Stretch) -> list[int]:
    """Fruit from all through the lot, and then its last, whose photos are the last to be pruned."""
    ids = range(stretch.after + 1, stretch.end(book) + 1)
    evenly = ids[:: max(1, len(ids) // LOOKED_AT)]
    interleaved = [fruit for start in range(17) for fruit in evenly[start::17]]
    return list(dict.fromkeys([*interleaved, *ids[-LOOKED_AT:]]))


def _choose(book: Book, ids: list[int]) -> dict[str, dict[int, bytes]]:
    grades = dict(book.sql(_GRADES.format(ids=", ".join(map(str, ids)))).fetchall())
    chosen: dict[str, dict[int, bytes]] = defaultdict(dict)
    for fruit in filter(grades.__contains__, ids):
        if len(chosen.get(grades[fruit], ())) < PER_GRADE and (jpeg := book.photo(fruit)):
            chosen[grades[fruit]][fruit] = jpeg
    return dict(chosen)
