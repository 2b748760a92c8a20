"""What each screen shows of a season's records, in real Chromium."""

import threading
from contextlib import contextmanager

import pytest
from werkzeug.serving import make_server

from edge.lots.grades import correct
from edge.page.app import create_app
from edge.page.pin import station_pin
from edge.station.config import read_station
from tests.edge.lots.ramp import NOON
from tests.edge.page.serving import FakeStation

ARABIC_DIGITS = str.maketrans("0123456789", "".join(map(chr, range(0x660, 0x66A))))
BROKEN_WORDS = """return [...document.querySelectorAll("nav a, button, th, td, dt")].flatMap((element) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), broken = [];
    while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\p{L}+/gu)) {
        const range = new Range();
        range.setStart(walker.currentNode, word.index);
        range.setEnd(walker.currentNode, word.index + word[0].length);
        if (range.getClientRects().length > 1) broken.push(word[0]);
    }
    return broken;
})"""


@pytest.fixture
def phone(narrow_phone):
    return narrow_phone


@pytest.fixture
def visit(ramp, phone):
    """Serves the ramp's records, and signs in from a link to one screen."""

    @contextmanager
    def serving(screen, digits=None):
        app = create_app(read_station(ramp.file).page_setup(), FakeStation())
        server = make_server("127.0.0.1", 0, app, threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            phone.sign_in(
                f"http://127.0.0.1:{server.port}{screen}", station_pin(ramp.records).translate(digits or {})
            )
            yield
            assert phone.script_errors() == []
        finally:
            phone.browser.get("about:blank")
            server.shutdown()
            server.server_close()

    return serving


def sample(ramp, name, block="", **counts):
    ramp.start(name, block=block)
    for grade, count in counts.items():
        ramp.grade("ripe", count, status=grade) if grade == "unsure" else ramp.grade(grade, count)
    ramp.close()


def test_blocks_and_lots_count_every_fruit_and_link_to_exactly_those_summed(ramp, phone, visit):
    sample(ramp, "first", "east  1", unripe=1, ripe=5)
    sample(ramp, "second", "East 12", unsure=3)
    sample(ramp, "third", "East 1", unsure=4)
    with visit("/blocks"):
        assert phone.texts(".days td:last-child") == ["10", "3"]
        assert phone.texts(".shares b") == ["10.0%", "50.0%", "40.0%", "100.0%"]
        phone.snap("blocks")
        phone.tap("More days")
        phone.tap("Lots", "main")
        phone.sees("Lots: East 1")
        assert phone.texts(".listed div > b") == ["third", "first"]
        phone.sees("4 fruit", ".listed")


def test_a_search_minds_no_capitals_in_any_alphabet(ramp, phone, visit):
    for name in ("Иванов", "Ángel"):
        sample(ramp, name)
    with visit("/lots"):
        for name in ("Иванов", "Ángel"):
            phone.fill("q", f"{name.lower()}\n")
            phone.until(lambda name=name: phone.texts(".listed div > b") == [name])


def test_teach_reaches_every_doubt_of_a_large_lot_once_and_finds_any_fruit(ramp, phone, visit):
    ramp.start()
    ramp.grade("ripe", 60, status="unsure")
    ramp.grade("ripe", status="unknown")
    ramp.grade("ripe", 2101)
    with visit("/teach"):
        phone.sees("Lot: Lorry 12", ".about")
        phone.tap("unripe", "[data-fruit='60']")
        phone.sees("unripe", "[data-fruit]:not(.saving) [aria-pressed=true]")
        seen = phone.texts(".about > b")
        for _ in range(2):
            phone.tap("Show more")
            phone.until(lambda first=seen[-24]: phone.texts(".about > b")[:1] not in ([], [first]))
            seen += phone.texts(".about > b")
        assert seen[:62] == [f"#{number}" for number in (*range(60, 0, -1), 61, 2162)]
        phone.sees("Like nothing that the model was taught", "[data-fruit='61']")

        phone.tap("Changed by a person")
        phone.until(lambda: phone.texts(".about > b") == ["#60"])
        phone.fill("fruit", "#1000\n")
        phone.until(lambda: phone.texts(".about > b") == ["#1000"])


def test_right_to_left_takes_its_own_digits_and_turns_the_arrow(ramp, phone, visit):
    ramp.file.with_name("arabic.toml").write_text('[page]\ndirection = "rtl"\n')
    ramp.file.write_text(ramp.file.read_text() + 'wording = "arabic.toml"\n')
    sample(ramp, "A", ripe=1)
    correct(ramp.book, 1, "unripe", NOON, after_closing=True)
    with visit("/lots/1", ARABIC_DIGITS):
        phone.sees("←", ".notice")
        phone.snap("right-to-left")


def test_a_narrow_phone_breaks_no_word_and_ten_classes_have_ten_colours(ramp, phone, visit):
    names = [
        "Braeburn",
        "Cox",
        "Crimson Snow",
        "Fuji",
        "Gala",
        "Golden Delicious",
        "Granny Smith",
        "Jonagold",
        "Kanzi",
        "Schneeweisschen",
    ]
    ramp.restart(classes=names, ordered=False)
    ramp.start(supplier="Obstgenossenschaft")
    for name in names:
        ramp.grade(name, diameter_mm=33)
    with visit("/lots/1"):
        phone.sees("Obstgenossenschaft")
        colours = {each.value_of_css_property("background-color") for each in phone.all(".swatch")[:10]}
        assert (len(colours), phone.texts(".days td:first-child")) == (10, ["33 mm"])
        for screen in ("Live", "Teach", "Lots", "Blocks"):
            assert phone.browser.execute_script(BROKEN_WORDS) == []
            phone.snap(f"narrow-before-{screen}")
            phone.tap(screen, "nav")
            phone.sees(screen, "[aria-current]")


def test_labels_on_the_picture_never_overlap(phone, visit):
    place = """const done = arguments[0];
        import("/static/picture.js").then(({placeTag}) => {
            const tags = [];
            for (const x of [0, 30, 60]) tags.push(placeTag([x, 40, x + 30, 70], [80, 20], [300, 200], tags));
            done(tags.map((tag) => tag[1]));
        });"""
    with visit("/"):
        assert phone.browser.execute_async_script(place) == [20, 70, 40]
