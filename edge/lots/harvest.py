"""How each block's fruit has graded from day to day, for deciding when to harvest."""

from collections import Counter, defaultdict
from datetime import date

from edge.lots.book import Book
from edge.lots.lot import Lot
from edge.lots.tally import count

DAYS = 21


def ripeness_by_block(book: Book) -> dict[str, dict[date, Counter[str]]]:
    """Fruit by class on each block's latest days. The block sampled last comes first.

    "North 3" and "north 3" are one block. Lots begun before the clock was set have no day, and are left out.
    """
    blocks: dict[str, dict[date, Counter[str]]] = {}
    spellings: dict[str, str] = {}
    query = """
        SELECT * FROM lot WHERE block != '' AND clock_set
        AND started > (SELECT started FROM lot WHERE clock_set ORDER BY id DESC LIMIT 1) - 180 * 86400
        ORDER BY id DESC
    """
    for lot in map(Lot.from_row, book.sql(query).fetchall()):
        name = spellings.setdefault(" ".join(lot.block.casefold().split()), lot.block)
        days, day = blocks.setdefault(name, defaultdict(Counter)), lot.started.date()
        if (day in days or len(days) < DAYS) and (classes := count(book, lot.stretch).by("class")):
            days[day].update(classes)
    return {name: dict(sorted(days.items())) for name, days in blocks.items() if days}
