"""The web application, with a stand-in for the station's end of the link."""

import io
import re
import stat
from pathlib import Path

import pytest

from edge.errors import RipelineError
from edge.lots.book import Moment
from edge.lots.notices import SALVAGED, give_notice
from edge.page import access
from edge.page.app import WITHOUT_PIN, create_app
from edge.page.link import MAX_UPLOAD_BYTES
from edge.page.pin import PIN_FILE, spaced, station_pin
from edge.page.wording import ENGLISH, read_wording
from edge.station.config import read_station
from tests.edge.lots.ramp import NOON
from tests.edge.page.serving import FakeStation

HOSTILE = "<script>alert(1)</script>\"'\r\nX-Injected: 1"


@pytest.fixture
def station():
    return FakeStation()


@pytest.fixture
def app(ramp, station):
    return create_app(read_station(ramp.file).page_setup(), station)


@pytest.fixture
def pin(ramp):
    return station_pin(ramp.records)


@pytest.fixture
def phone(app, pin):
    client = app.test_client()
    assert client.post("/", data={"pin": spaced(pin)}).status_code == 303
    return client


def bearer(pin):
    return {"Authorization": f"Bearer {pin}"}


def test_only_the_sign_in_answers_without_the_pin(app, ramp):
    ramp.start("Secret lorry")
    ramp.grade("ripe", photo=b"jpeg")
    visitor = app.test_client()
    home = visitor.get("/")
    assert (home.status_code, "ripeline pin" in home.text, "Secret" in home.text) == (200, True, False)
    guarded = [rule for rule in app.url_map.iter_rules() if rule.endpoint not in WITHOUT_PIN]
    assert len(guarded) > 15
    for rule in guarded:
        for method in rule.methods:
            assert visitor.open(re.sub("<.*?>", "1", rule.rule), method=method).status_code == 401, rule


def test_each_station_has_its_own_private_pin_and_a_new_one_signs_phones_out(phone, ramp, pin, ripeline):
    assert re.fullmatch(r"\d{8}", pin)
    assert station_pin(ramp.records / "another") != pin
    assert stat.S_IMODE((ramp.records / PIN_FILE).stat().st_mode) == 0o600
    assert ripeline("pin", ramp.file).stdout == f"{pin}\n"
    new = ripeline("pin", ramp.file, "--new").stdout.strip()
    assert phone.get("/api/status").status_code == 401
    assert phone.get("/api/status", headers=bearer(new)).status_code == 200


def test_an_emptied_pin_file_lets_no_one_in(app, ramp):
    (ramp.records / PIN_FILE).write_text("\n")
    assert app.test_client().post("/", data={"pin": ""}).status_code == 503


def test_guesses_are_limited_for_each_visitor_and_in_all(app, phone, ramp, pin):
    seconds = [0.0]
    app.extensions["ripeline"].access = access.Access(ramp.records, clock=lambda: seconds[0])

    def guess(text, visitor):
        where = {"REMOTE_ADDR": f"127.0.0.{visitor}"}
        return app.test_client().get("/api/lots", headers=bearer(text), environ_base=where).status_code

    assert [guess("1", 2) for _ in range(6)] == [401] * 5 + [429]
    assert (guess(pin, 2), guess(pin, 3)) == (429, 200)
    assert [guess("1", visitor) for visitor in range(10, 26)] == [401] * 15 + [429]
    assert phone.get("/api/lots").status_code == 200  # guessing locks out no one who is signed in
    seconds[0] += 61
    assert guess(pin, 2) == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost"}, 201),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_cross_site_requests_are_refused_even_when_signed_in(phone, headers, status):
    assert phone.post("/api/lots", json={"name": "A"}, headers=headers).status_code == status


@pytest.mark.parametrize(
    "body",
    [
        {"json": {"name": "A", "weight_t": 4.5}},
        {"data": {"name": "A", "weight_t": "4,5"}},
        {"data": {"name": "A", "weight_t": "4.5"}, "content_type": "multipart/form-data"},
        {"data": '{"name": "A", "weight_t": 4.5}', "content_type": "application/x-www-form-urlencoded"},
    ],
)
def test_a_program_starts_a_lot_however_it_sends_it(app, pin, body):
    answer = app.test_client().post("/api/lots", headers=bearer(pin), **body)
    assert (answer.status_code, answer.json["name"], answer.json["weight_t"]) == (201, "A", 4.5)


@pytest.mark.parametrize(
    ("method", "address", "body", "status", "words"),
    [
        ("POST", "/api/lots", "{", 400, "JSON object"),
        ("POST", "/api/lots", "[" * 50_000, 400, "JSON object"),
        ("POST", "/api/lots", '{"name": " "}', 400, "needs a name"),
        ("POST", "/api/lots", '{"name": ["A"]}', 400, "is text"),
        ("POST", "/api/lots", '{"name": "A", "suplier": "B"}', 400, 'did you mean "supplier"'),
        ("POST", "/api/lots", '{"name": "A", "weight_t": NaN}', 400, "in tonnes"),
        ("POST", "/api/lots", '{"name": "A", "utc_offset_min": 9999}', 400, "minutes"),
        ("POST", "/api/lots", f'{{"name": "{"A" * 101}"}}', 400, "at most 100"),
        ("POST", "/api/lots", " " * 100_000, 413, "limit"),
        ("POST", "/api/lots/7/close", "", 404, "no such lot"),
        ("GET", f"/api/lots/{10**30}", "", 400, "too large"),
        ("PATCH", "/api/fruit/1", '{"correction": "ripr"}', 400, 'did you mean "ripe"'),
        ("PATCH", "/api/fruit/1", '{"undone": "yes"}', 400, "true or false"),
        ("PATCH", "/api/fruit/2", '{"undone": true}', 404, "no such fruit"),
        ("POST", "/api/grade", "", 400, "no camera"),
        ("POST", "/api/time", '{"unix_seconds": 0}', 400, "cannot be right"),
        ("POST", "/api/time", '{"unix_seconds": 1800000000}', 409, "set already"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_requests_are_explained_and_change_nothing(phone, ramp, method, address, body, status, words):
    ramp.grade("ripe")
    answer = phone.open(address, method=method, data=body)
    assert (answer.status_code, words in answer.json["error"]) == (status, True), answer.json
    assert not ramp.book.value("SELECT (SELECT count(*) FROM lot) + (SELECT count(*) FROM change)")


def test_what_people_type_stays_text_on_every_screen(phone, ramp):
    ramp.restart(classes=["ripe", HOSTILE])
    typed = dict.fromkeys(("name", "supplier", "block", "note"), HOSTILE)
    assert phone.post("/api/lots", json=typed).json["note"] == HOSTILE
    ramp.grade(HOSTILE, photo=b"jpeg")
    screens = [phone.get("/")]
    phone.post("/api/lots/1/close")
    phone.patch("/api/lots/1", json={"note": HOSTILE + "!"})
    screens += map(phone.get, ["/", "/teach?lot=1", "/lots?q=<script>", "/lots/1", "/lots/1.html", "/blocks"])
    for screen in screens:
        assert ("&lt;script&gt;alert" in screen.text, "<script>alert" in screen.text) == (True, False)
    download = phone.get("/api/lots/1.csv")
    assert re.fullmatch(r"attachment; filename=[\w-]+\.csv", download.headers["Content-Disposition"])


def test_a_report_on_a_measured_value_gives_its_mean_and_the_models_error(phone, ramp):
    ramp.restart(classes=[], target="oil", scores={"mae": 1.234})
    ramp.start()
    ramp.grade("oil", value=21.5)
    report = phone.get("/lots/1").text
    assert ("Mean oil: 21.5" in report, "mean error is 1.23." in report) == (True, True)
    assert "oil 21.5" in phone.get("/teach").text


def test_a_photo_may_come_bare_or_in_a_form_but_not_over_the_limit(phone, station):
    photo = b"x" * 200_000
    phone.post("/api/grade", data=photo, content_type="application/x-www-form-urlencoded")
    phone.post("/api/grade", data={"photo": (io.BytesIO(photo), "../name.jpg")})
    assert phone.post("/api/grade", data=b"x" * (MAX_UPLOAD_BYTES + 1)).status_code == 413
    assert station.uploads == [photo, photo]


def test_a_phone_gives_its_time_to_a_station_that_has_none(phone, station):
    station.moment = Moment(0, clock_set=False)
    assert phone.get("/api/status").json["clock_set"] is False
    assert phone.post("/api/time", json={"unix_seconds": NOON.seconds}).json["clock_set"] is True
    lot = phone.post("/api/lots", json={"name": "A", "utc_offset_min": 480}).json
    assert lot["started"] == "2027-01-15T20:00:00+08:00"


def test_one_file_translates_phrases_classes_and_faults(ramp, station, pin):
    translation = (
        '[page]\nlots = "Muatan"\n[names]\nripe = "masak"\n[messages]\n"no light" = "Tiada cahaya"\n'
    )
    ramp.file.with_name("malay.toml").write_text(translation, encoding="utf-8-sig", newline="\r\n")
    ramp.file.write_text(ramp.file.read_text() + 'wording = "malay.toml"\n')
    ramp.start()
    station.fault = "no light"
    client = create_app(read_station(ramp.file).page_setup(), station).test_client()
    screen = client.get("/lots/1", headers=bearer(pin)).text
    assert all(f">{word}<" in screen for word in ("Muatan", "masak", "Blocks"))
    assert client.get("/api/status", headers=bearer(pin)).json["fault"] == "Tiada cahaya"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[pages]\nlots = "x"', 'did you mean "page"'),
        ('[page]\nlot = "x"', 'did you mean "lots"'),
        ("[page]\nlots = 3", "not text"),
        ('[lot]\nfruit = "{bilangan} buah"', "{count} fruit"),
        ('[lot]\nfruit = "{count buah"', "{count} fruit"),
        ('[lot]\nfruit = "{count.real} buah"', "{count} fruit"),
    ],
)
def test_a_faulty_translation_is_refused_before_the_page_starts(tmp_path, text, words):
    (tmp_path / "malay.toml").write_text(text)
    with pytest.raises(RipelineError, match=re.escape(words)):
        read_wording(tmp_path / "malay.toml")


def test_the_wording_has_every_phrase_and_no_stale_message():
    tables = read_wording()
    sources = [path for kind in ("py", "html", "js") for path in ENGLISH.parents[1].rglob(f"*.{kind}")]
    code = "\n".join(map(Path.read_text, sources))
    phrases = re.findall(r"""\bt\(["'](\w+)\.(\w+)["'][,)]""", code)
    assert len(phrases) > 100
    assert [(table, key) for table, key in phrases if key not in tables[table]] == []
    assert [english for english in tables["messages"] if english not in code] == []


def test_a_request_sent_again_acts_once_and_its_key_serves_no_other(phone, ramp):
    key = {"Idempotency-Key": "one"}
    first, again = (phone.post("/api/lots", json={"name": "A"}, headers=key) for _ in range(2))
    assert (again.status_code, again.json) == (201, first.json)
    assert "another request" in phone.post("/api/lots", json={"name": "B"}, headers=key).json["error"]
    ramp.grade("ripe", 3)
    for _ in range(2):
        assert phone.post("/api/undo", headers={"Idempotency-Key": "two"}).json["fruits"][0]["id"] == 3
    assert phone.get("/api/status").json["fruit"] == 2


def test_a_cookie_that_was_copied_dies_with_its_sign_in(app, phone):
    [cookie] = phone._cookies.values()
    thief = app.test_client()
    thief.set_cookie(cookie.key, cookie.value)
    assert thief.get("/api/lots").status_code == 200
    phone.post("/sign-out")
    assert thief.get("/api/lots").status_code == 401


@pytest.mark.parametrize("wanted", ["//other.invalid", "/\\other.invalid", "http://other.invalid/"])
def test_signing_in_leads_to_no_other_site(app, pin, wanted):
    assert app.test_client().post("/", data={"pin": pin, "next": wanted}).location == "/"


def test_a_notice_stays_on_every_screen_until_it_is_answered(phone, ramp):
    with ramp.book.writing():
        give_notice(ramp.book, NOON, SALVAGED, "damaged-1")
    assert all("damaged-1" in phone.get(screen).text for screen in ("/", "/teach", "/lots", "/blocks"))
    phone.delete("/api/notices/1")
    assert phone.get("/api/status").json["notices"] == []


def test_live_and_a_lots_report_use_one_count(phone, ramp):
    ramp.start()
    ramp.grade("ripe", 38, outcome="missed")
    ramp.grade("ripe", 2, outcome="missed", held=1)
    ramp.grade("", 1, outcome="missed", status="unsure", views=0)
    live, lot = phone.get("/api/status").json, phone.get("/api/lots/1").json
    assert (live["late"], live["held"], live["ungraded"]["missed"]) == (38, 2, 1)
    assert (lot["late"], lot["held"], lot["ungraded"]["missed"]["count"]) == (38, 2, 1)
