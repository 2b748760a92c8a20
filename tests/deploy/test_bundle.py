import hashlib
import io
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
import tomli
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

import deploy
from deploy.boards import BOARDS
from deploy.bundle import wheels
from deploy.bundle.file import Bundle
from deploy.bundle.repin import requirements
from deploy.bundle.station import boot_lines
from deploy.commands import bundle as bundle_command
from deploy.commands import emulate
from deploy.emulation.trial import compare
from deploy.shipped import template
from edge.station.config import read_station
from tests.deploy.samples import wheel

CHECKOUT = Path(deploy.__file__).parents[1]
SERVO = "servo = { rest_us = 1000, open_us = 2000, travel_ms = 100 }"


@pytest.mark.parametrize("board", BOARDS.values(), ids=list(BOARDS))
def test_the_pinned_wheels_cover_what_the_runtime_needs(board, monkeypatch):
    monkeypatch.setattr(wheels, "PINS", CHECKOUT / "deploy/bundle/pins")
    pinned = dict(parse_wheel_filename(name)[:2] for name in wheels.pinned(board))
    for need in map(Requirement, requirements(board)):
        found = pinned.get(canonicalize_name(need.name))
        assert found, f"{need} is not pinned; run: python -m deploy.bundle.repin"
        assert found in need.specifier
    assert "opencv-python" not in pinned


def test_the_commands_offer_every_board():
    [option] = [each for each in bundle_command.command.params if each.name == "board"]
    assert list(option.type.choices) == list(emulate._CPUS) == list(BOARDS)


def test_a_bundle_holds_nothing_of_the_workstation(bundle, model, station_file):
    station = tomli.loads(bundle.read("station.toml").decode())
    assert (station["model"], station["records"]) == ("model.onnx", "/var/lib/ripeline/records")
    assert bundle.read("model.onnx") == model.read_bytes()
    assert bundle.manifest.boot == ["gpio=17=op,dh,pu", "gpio=23=op,dl,pd", "dtparam=strict_gpiod"]
    everything = bundle.path.read_bytes()
    for private in ("Ana's", "Users/ana", str(CHECKOUT), str(station_file().parents[2]), "__pycache__/"):
        assert private.encode() not in everything
    with tarfile.open(bundle.path) as tar:
        assert {(entry.mtime, entry.uid, entry.uname) for entry in tar} == {(0, 0, "")}
    [runtime] = bundle.manifest.under("wheels/ripeline-")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(io.BytesIO(bundle.read(runtime))).namelist()}
    assert tops == {"edge", f"ripeline-{bundle.manifest.version}.dist-info"}


def test_files_that_a_station_names_travel_with_it(ripeline, station_file, tmp_path):
    (tmp_path / "ms.toml").write_text("# Bahasa Melayu")
    (tmp_path / "Noto Sans.ttf").write_text("glyphs")
    handheld = f"""
        mode = "handheld"
        model = "my model's $file.onnx"
        records = "records"
        page = {{ wording = '{tmp_path}/ms.toml', port = 80 }}
        display = {{ font = '{tmp_path}/Noto Sans.ttf' }}
    """
    ripeline("bundle", station_file(text=handheld), "--board", "pi-trixie", "-o", tmp_path / "x.tar")
    bundle = Bundle(tmp_path / "x.tar")
    station = tomli.loads(bundle.read("station-hotspot.toml").decode())
    assert bundle.read(station["page"]["wording"]) == b"# Bahasa Melayu"
    assert bundle.read(station["display"]["font"]) == b"glyphs"
    assert (station["page"]["host"], bundle.manifest.hotspot_port) == ("10.42.0.1", 80)
    assert "dtparam=i2c_arm=on" in bundle.manifest.boot


def test_an_installed_copy_makes_the_same_bundle_as_the_checkout(ripeline, station_file, offline, tmp_path):
    site, station = tmp_path / "site-packages", station_file()
    for source, target in (("edge", "edge"), ("deploy", "deploy"), ("models", "edge/models")):
        shutil.copytree(CHECKOUT / source, site / target)
    ripeline("bundle", station, "--board", "jetson", "-o", tmp_path / "checkout.tar")
    shutil.copy(offline / "jetson.sha256", site / "deploy/bundle/pins")
    words = [
        "bundle",
        station,
        "--board",
        "jetson",
        "-o",
        "../installed.tar",
        "--wheels",
        offline / "ripeline/wheels",
    ]
    subprocess.run([sys.executable, "-m", "edge", *words], cwd=site, check=True)
    assert (tmp_path / "installed.tar").read_bytes() == (tmp_path / "checkout.tar").read_bytes()


def test_wheels_are_downloaded_once_and_only_as_pinned(
    ripeline, refusal, station_file, offline, tmp_path, monkeypatch
):
    words = ["bundle", station_file(), "--board", "pi-trixie", "-o", tmp_path / "x.tar", "--wheels", tmp_path]
    (tmp_path / "filler-1.0-py3-none-any.whl").write_bytes(wheel("filler", payload=b"tampered"))
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "nowhere"))
    assert "pip could not fetch the wheels" in refusal(*words)
    assert not (tmp_path / "x.tar").exists()
    monkeypatch.setenv("PIP_FIND_LINKS", str(offline / "ripeline/wheels"))
    assert "Downloading" in ripeline(*words).stderr
    assert "Downloading" not in ripeline(*words).stderr
    [(name, checksum)] = wheels.pinned(BOARDS["pi-trixie"]).items()
    assert hashlib.sha256(Bundle(tmp_path / "x.tar").read(f"wheels/{name}")).hexdigest() == checksum


def test_a_wheel_of_ones_own_replaces_the_pinned_one(ripeline, refusal, station_file, tmp_path):
    own = tmp_path / "filler_gpu-2.0-cp310-cp310-linux_aarch64.whl"
    own.write_bytes(wheel("filler"))
    words = ["bundle", station_file(), "-o", tmp_path / "x.tar", "--add-wheel", own, "--board"]
    assert "it is not for pi-trixie" in refusal(*words, "pi-trixie")
    ripeline(*words, "jetson")
    assert list(Bundle(tmp_path / "x.tar").manifest.under("wheels/filler")) == [f"wheels/{own.name}"]


@pytest.mark.parametrize(
    ("change", "board", "said"),
    [
        (('mode = "belt"', 'mode = "belt"\nboard = "simulated"'), "pi-trixie", "no gate would move"),
        (('"usb"', '"clip.mp4"'), "pi-trixie", "its camera is a recording"),
        (('"usb"', '"picamera"'), "jetson", 'source = "csi"'),
        (('["ripe"]', '["rype"]'), "jetson", 'did you mean "ripe"'),
        (('active = "low"', SERVO), "pi-trixie", "hardware PWM"),
        (("my model", "no model"), "pi-trixie", "No such file"),
    ],
)
def test_a_station_that_would_fail_in_the_field_is_refused(
    refusal, station_file, tmp_path, change, board, said
):
    assert said in refusal("bundle", station_file(change), "--board", board, "-o", tmp_path / "x.tar")
    assert not list(tmp_path.iterdir())


def test_servos_and_dimmed_lights_get_the_pwm_overlay(station_file):
    changes = ('active = "low"', SERVO), ("pin = 17", "pin = 13"), ("pin = 23", "pin = 18\nbrightness = 0.5")
    assert boot_lines(read_station(station_file(*changes)), BOARDS["pi-trixie"]) == [
        "dtparam=strict_gpiod",
        "dtparam=audio=off",
        "dtoverlay=pwm-2chan,pin=18,func=2,pin2=13,func2=4",
    ]


def test_a_damaged_bundle_reaches_no_board(refusal, bundle, tmp_path):
    whole, file = bundle.path.read_bytes(), tmp_path / "copy.tar"
    flipped = whole.index(bundle.read("model.onnx")) + 100
    for content, said in (
        (whole[:flipped] + bytes([whole[flipped] ^ 1]) + whole[flipped + 1 :], "model.onnx in it is damaged"),
        (whole[: len(whole) // 2], "cut short"),
        (b"", "not a bundle"),
        (whole.replace(b'"files"', b'"fi1es"', 1), "manifest is damaged"),
        (whole.replace(b'"format": 1', b'"format": 2', 1), "upgrade Ripeline"),
    ):
        file.write_bytes(content)
        line = refusal("push", file)
        assert line.startswith(f"Error: {file}: ")
        assert said in line


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
@pytest.mark.parametrize("unit", ["ripeline.service", "ripeline-first-boot.service"])
def test_systemd_accepts_the_unit(unit, tmp_path):
    (tmp_path / unit).write_text(template(unit))
    done = subprocess.run(["systemd-analyze", "verify", tmp_path / unit], capture_output=True, text=True)
    assert (done.returncode, [line for line in done.stderr.splitlines() if unit in line]) == (0, [])


@pytest.mark.skipif(not shutil.which("visudo"), reason="sudo is not installed")
def test_sudo_accepts_its_rules():
    assert not subprocess.run(["visudo", "-cf", "-"], input=template("sudoers"), text=True).returncode


def test_emulation_counts_each_kind_of_difference():
    def fruit(label, status="ok", share=0.9):
        return {"label": label, "status": status, "probabilities": {"ripe": share}}

    here = {"a": [fruit("ripe")], "b": [fruit("ripe")], "c": [fruit("ripe")]}
    found = compare(here, {"a": [fruit("ripe", "unsure", 0.6)], "b": [fruit("green")], "c": []})
    assert (found.other_labels, found.other_status) == (["b", "c"], ["a", "c"])
    assert found.largest_gap == pytest.approx(0.3)
