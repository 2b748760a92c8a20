"""Two phones at one ramp, on a network that loses requests and replies."""

from contextlib import closing

import pytest

from tests.edge.page.serving import handheld
from tests.edge.page.wifi import WiFi

COLOUR_AT_THE_MIDDLE = """const picture = document.getElementById("picture");
    const middle = [picture.width / 2, picture.height / 2, 1, 1];
    const [red, green] = picture.getContext("2d").getImageData(...middle).data;
    return picture.hidden ? null : red > green ? "red" : "green";"""


@pytest.fixture(scope="module")
def station(tmp_path_factory, model, photos):
    camera = f"[camera]\nsource = {str(photos / 'turning')!r}\n"
    with handheld(tmp_path_factory.mktemp("ramp"), model, camera) as (_, visitor):
        yield visitor


@pytest.fixture(scope="module")
def wifi(station, phone, narrow_phone):
    """The first phone's. The second has a sound one."""
    with closing(WiFi(station.port)) as wifi:
        phone.sign_in(wifi.address, station.pin)
        narrow_phone.sign_in(station.address, station.pin)
        yield wifi


@pytest.fixture(autouse=True)
def lot(station, wifi, phone, narrow_phone):
    """The address of a new lot's report. The first phone is on Live."""
    wifi.losing, wifi.lost = None, 0
    narrow_phone.browser.get("about:blank")
    number = next_lot(station)
    phone.browser.get(wifi.address)
    yield f"lots/{number}"
    assert phone.script_errors() + narrow_phone.script_errors() == []


def next_lot(station, name="Lorry"):
    if open_lot := station.ask("GET", "/api/status")[1]["lot"]:
        station.ask("POST", f"/api/lots/{open_lot['id']}/close")
    return station.ask("POST", "/api/lots", {"name": name, "weight_t": 4})[1]["id"]


def counts(station, lot):
    classes = station.ask("GET", f"/api/{lot}")[1]["classes"]
    return {name: share["count"] for name, share in classes.items() if share["count"]}


def shows(phone, grade, colour):
    phone.until(lambda: phone.texts("#result b") == [grade])
    phone.until(lambda: phone.browser.execute_script(COLOUR_AT_THE_MIDDLE) == colour)


def graded(station, photo):
    return station.ask("POST", "/api/grade", photo.read_bytes())[1]["fruits"][0]["id"]


@pytest.fixture(scope="module")
def ripe(photos):
    return photos / "ripe" / "000.jpg"


@pytest.fixture(scope="module")
def unripe(photos):
    return photos / "unripe" / "000.jpg"


def test_a_photo_lost_to_the_wifi_never_shows_the_last_grade_and_counts_once(
    phone, wifi, station, lot, ripe, unripe
):
    phone.photograph(ripe)
    shows(phone, "ripe", "red")
    wifi.losing = "everything"
    phone.photograph(unripe)
    shows(phone, "Not graded yet", None)
    phone.snap("not-graded")
    wifi.losing = "replies"
    shows(phone, "unripe", "green")
    wifi.losing = None
    phone.control("Undo last")
    assert counts(station, lot) == {"ripe": 1, "unripe": 1}


def test_a_press_that_never_arrived_stays_not_graded(phone, wifi, station, lot):
    phone.tap("Grade")
    phone.sees("turning", "#result")
    wifi.losing = "requests"
    phone.tap("Grade")
    shows(phone, "Not graded", None)
    wifi.losing = None
    phone.browser.refresh()
    phone.control("Undo last")
    shows(phone, "Not graded", None)
    assert counts(station, lot) == {"turning": 1}


def test_a_double_tap_acts_once_and_an_undo_can_be_redone(phone, wifi, station, lot, ripe):
    phone.photograph(ripe)
    phone.sees("ripe", "#result")
    phone.tap_twice("Grade")
    phone.control("Undo last")
    assert counts(station, lot) == {"ripe": 1, "turning": 1}
    wifi.losing = "replies"
    phone.tap_twice("Undo last")
    phone.until(lambda: wifi.lost)
    wifi.losing = None
    phone.control("Redo")
    shows(phone, "ripe", "red")
    assert counts(station, lot) == {"ripe": 1}
    phone.tap("Redo")
    phone.sees("turning", "#result")
    assert counts(station, lot) == {"ripe": 1, "turning": 1}


def test_each_phone_sees_and_undoes_its_own(phone, narrow_phone, station, lot, ripe, unripe):
    narrow_phone.browser.get(station.address)
    phone.photograph(ripe)
    shows(phone, "ripe", "red")
    narrow_phone.photograph(unripe)
    shows(narrow_phone, "unripe", "green")
    phone.until(lambda: phone.texts("#counts b").count("1") == 2)
    shows(phone, "ripe", "red")
    phone.tap("Undo last")
    shows(phone, "Ready", None)
    assert counts(station, lot) == {"unripe": 1}

    next_lot(station)
    shows(narrow_phone, "Ready", None)


def test_a_photo_never_lands_in_a_lot_that_its_taker_did_not_see(phone, wifi, station, lot, ripe):
    phone.sees("Ready", "#result")
    wifi.losing = "everything"
    phone.photograph(ripe)
    phone.until(lambda: wifi.lost)
    later = next_lot(station, "The next lorry")
    wifi.losing = None
    phone.sees("The next lorry", ".open-lot")
    phone.sees("on another phone", "#result")
    assert counts(station, lot) == counts(station, f"lots/{later}") == {}


def test_a_refused_file_leaves_undo_working(phone, station, lot, ripe, tmp_path):
    phone.photograph(ripe)
    phone.sees("ripe", "#result")
    for content, words in ((b"words", "not a photo"), (b"", "photo is empty")):
        (path := tmp_path / f"{len(content)}.jpg").write_bytes(content)
        phone.photograph(path)
        phone.sees(words, "#result")
    phone.tap("Undo last")
    phone.until(lambda: counts(station, lot) == {})


def test_a_form_saves_only_what_was_edited_on_it(phone, narrow_phone, wifi, station, lot):
    phone.browser.get(wifi.address + lot)
    phone.tap("Edit details")
    phone.fill("weight_t", "9")
    phone.tap("Cancel")

    narrow_phone.browser.get(station.address + lot)
    narrow_phone.tap("Edit details")
    narrow_phone.fill("weight_t", "4.235")
    narrow_phone.tap("Save")
    narrow_phone.sees("4.235", "dl")

    phone.tap("Edit details")
    phone.fill("note", "wet")
    phone.tap("Save")
    phone.sees("wet", "dl")
    phone.sees("4.235", "dl")


def test_closing_twice_for_want_of_a_reply_closes_one_lot(phone, wifi, station, lot):
    phone.tap("Close lot")
    wifi.losing = "replies"
    phone.tap("Close lot")
    phone.sees("No answer", "dialog[open]")
    wifi.losing = None
    later = station.ask("POST", "/api/lots", {"name": "The next"})[1]["id"]
    phone.tap("Close lot")
    phone.until(lambda: phone.browser.current_url.endswith(lot))
    assert station.ask("GET", "/api/status")[1]["lot"]["id"] == later


def test_a_correction_outlasts_a_double_tap_a_dead_network_and_leaving(phone, wifi, station, lot, ripe):
    first, second = (f"[data-fruit='{graded(station, ripe)}']" for _ in range(2))
    phone.tap("Teach")
    place = phone.control("Don't count", first).location
    phone.tap_twice("unripe", first)
    phone.sees("unripe", f"{first}:not(.saving) [aria-pressed=true]")
    assert phone.control("Don't count", first).location == place
    phone.tap("Don't count", first)
    phone.until(lambda: counts(station, lot) == {"ripe": 1})
    phone.tap("unripe", first)
    phone.until(lambda: counts(station, lot) == {"ripe": 1, "unripe": 1})

    wifi.losing = "requests"
    phone.tap("turning", second)
    phone.tap("Lots")
    phone.sees("Not saved yet: 1", "#unsaved")
    wifi.losing = None
    phone.until(lambda: counts(station, lot) == {"turning": 1, "unripe": 1})


def test_a_new_class_gets_a_button_on_every_fruit(phone, station, lot, ripe):
    first, second = (f"[data-fruit='{graded(station, ripe)}']" for _ in range(2))
    phone.tap("Teach")
    phone.tap("New class", first)
    phone.fill("class", "a/b\n")
    phone.sees("A class names a folder", "dialog")
    phone.fill("class", "<i>rotten\n")
    phone.sees("<i>rotten", f"{first} [aria-pressed=true]")
    phone.snap("new-class")
    phone.tap("<i>rotten", second)
    phone.until(lambda: counts(station, lot) == {"<i>rotten": 2})
    for screen in ("Live", "Lots"):
        phone.tap(screen)
        phone.sees("<i>rotten")


def test_a_closed_lot_changes_only_on_purpose_and_says_so(phone, wifi, station, lot, ripe):
    graded(station, ripe)
    phone.tap("Teach")
    phone.control("unripe")
    next_lot(station, "The next")
    phone.tap("unripe")
    phone.sees("lot has been closed", "#unsaved")
    phone.tap("Understood")
    phone.tap("Teach")
    phone.sees("Lot: The next")
    assert (phone.all("[data-fruit]"), counts(station, lot)) == ([], {"ripe": 1})

    phone.browser.get(wifi.address + lot)
    phone.tap("Check grades")
    phone.sees("Closed", ".about")
    assert not phone.find("button[value=unripe]").is_enabled()
    phone.snap("closed")
    phone.find("#unlock").click()
    phone.tap("unripe")
    phone.until(lambda: counts(station, lot) == {"unripe": 1})
    phone.browser.get(wifi.address + lot)
    phone.sees("ripe → unripe", ".notice")
