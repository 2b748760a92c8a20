"""An operator's day, in real Chromium at the size of a phone."""

import csv
import threading
from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from edge.page.pin import spaced, station_pin
from edge.simulation.belt import DrawnBelt
from edge.simulation.station import run_stepped, station_text
from edge.station.config import read_station
from tests.edge.page.serving import handheld, port_in

PAGE = '\n[page]\nport = 0\n[[lots.limits]]\nclasses = ["unripe"]\ndeduct = 0.1\n'
NAME = "Lorry <b>12</b>"


def test_a_lot_on_a_belt_from_sign_in_to_report(phone, model, downloads, tmp_path, capsys):
    belt, start, stop = DrawnBelt(8), threading.Event(), threading.Event()
    (tmp_path / "model.onnx").symlink_to(model)
    (tmp_path / "station.toml").write_text(station_text(belt) + PAGE)
    station, said = read_station(tmp_path / "station.toml"), []

    def frames(clock):
        said.append(capsys.readouterr().err)
        start.wait()
        for frame in belt.frames(clock):
            yield frame
            stop.wait(0.04)
        stop.wait()

    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_stepped, station, frames, tmp_path / "pins.csv")
        try:
            phone.until(lambda: said or (running.done() and running.result()))
            address = f"http://127.0.0.1:{port_in(said[0])}/"
            phone.browser.get(address)
            phone.find("#pin").send_keys("1234\n")
            phone.sees("That is not the PIN.")
            phone.sign_in(address, spaced(station_pin(station.records)))

            phone.tap("Start a lot")
            for field, text in (("name", NAME), ("supplier", "Aminah"), ("block", "North 3")):
                phone.find(f"[name={field}]").send_keys(text)
            phone.tap("Start")
            phone.sees(NAME, ".open-lot")
            phone.sees("0", "#fruit")
            start.set()
            phone.sees("8", "#fruit")
            phone.snap("belt")

            phone.tap("Teach")
            phone.until(lambda: phone.find(".crop img").get_property("naturalWidth"))
            truth = [passenger.label for passenger in belt.passengers]
            number = int(phone.find("[data-fruit]").get_attribute("data-fruit"))
            truth[number - 1] = "unripe" if truth[number - 1] == "ripe" else "ripe"
            phone.tap(truth[number - 1])
            phone.sees(truth[number - 1], "[aria-pressed=true]")
            phone.snap("teach")

            phone.tap("Live")
            phone.tap("Close lot")
            phone.find("dialog[open]")
            phone.tap("Close lot")
            phone.sees(f"Deduct {10 * truth.count('unripe') / 8:g}% of the price", ".verdict")
            phone.snap("report")
            phone.tap("CSV")
            phone.tap("Save report")
            phone.until(lambda: {path.suffix for path in downloads.iterdir()} == {".csv", ".html"})
            phone.tap("Blocks")
            phone.sees("North 3")
            phone.tap("Live")
            phone.sees("8", "#fruit")
        finally:
            start.set()
            stop.set()
    running.result()
    phone.sees("No answer from the station", "#fault")
    assert phone.script_errors() == []

    with next(downloads.glob("*.csv")).open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["name"]: int(row["count"]) for row in rows if row["section"] == "class"} == {
        name: truth.count(name) for name in belt.kinds
    }
    assert "Graded by a person: 1." in next(downloads.glob("*.html")).read_text()


def test_grading_in_the_hand_by_button_and_by_phone(phone, model, photos, tmp_path):
    Image.open(photos / "unripe" / "000.jpg").resize((2400, 2400)).save(tmp_path / "large.jpg")
    Image.new("RGB", (200, 200), "white").save(tmp_path / "table.jpg")
    with handheld(tmp_path, model, f"[camera]\nsource = {str(photos / 'ripe')!r}\n") as (_, visitor):
        phone.sign_in(visitor.address, visitor.pin)
        phone.sees("Ready", "#result")
        phone.tap("Grade")
        phone.sees("% sure", "#result")
        assert phone.find("#result b").text == "ripe"
        phone.find("#picture")

        phone.browser.find_element(value="photo").send_keys(str(tmp_path / "large.jpg"))
        phone.sees("unripe", "#result")
        phone.snap("handheld")
        phone.until(phone.find("#undo").is_enabled)
        phone.tap("Undo last")
        phone.sees("Undone: unripe", "#toast")
        assert visitor.ask("GET", "/api/status")[1]["classes"] == {"ripe": 1, "turning": 0, "unripe": 0}

        phone.browser.find_element(value="photo").send_keys(str(tmp_path / "table.jpg"))
        phone.sees("No fruit found", "#result")
        assert phone.script_errors() == []
