"""What has befallen the records. The operator is told until they answer."""

from dataclasses import dataclass

from edge.lots.book import Book, Moment

SALVAGED = (
    "the records were damaged or deleted; all that could be read is back, and the old files are set aside"
)
FRUIT_LOST = "the records of some fruit are missing, so their lots must be checked by hand"
LOTS_LOST = "the latest lots or corrections are missing; check which lot is open"


@dataclass(frozen=True)
class Notice:
    id: int
    words: str  # always the same, so that they can be translated
    detail: str  # a folder, or numbers

    def __str__(self) -> str:
        return f"{self.words} ({self.detail})" if self.detail else self.words


def give_notice(book: Book, now: Moment, words: str, detail: str) -> None:
    if not any((each.words, each.detail) == (words, detail) for each in notices(book)):
        book.sql("INSERT INTO notice VALUES (NULL, ?, ?, ?, 0)", [now.seconds, words, detail])


def notices(book: Book) -> list[Notice]:
    return [Notice(*row) for row in book.sql("SELECT id, words, detail FROM notice WHERE NOT dismissed")]


def dismiss(book: Book, number: int) -> None:
    with book.writing():
        book.sql("UPDATE notice SET dismissed = 1 WHERE id = ?", [number])
