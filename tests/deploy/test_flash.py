"""flash, on image files and folders. A "card" here is a plain file that a stand-in lsblk vouches for."""

import json
import lzma
import os
import shutil

import pytest

from deploy.cards import image as images
from tests.deploy.samples import BOOKWORM, CONFIG, KEY, TRIXIE, copy_out, system_image

pytestmark = pytest.mark.skipif(not shutil.which("mcopy"), reason="mtools is not installed")

CARD = {
    **dict.fromkeys(("serial", "ptuuid", "fstype", "label", "mountpoint")),
    **{"name": "sdq", "type": "disk", "size": 32_000_000_000, "rm": True, "ro": False, "model": "SD Reader"},
}


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    made = system_image(tmp_path_factory.mktemp("stock") / "made", BOOKWORM, boot_mb=4)
    return made.rename(made.with_name("it's $stock @@1.img"))


@pytest.fixture
def words(toy, tmp_path):
    (tmp_path / "key.pub").write_text(KEY)
    return ["flash", toy().path, "--user", "grower", "--ssh-key", tmp_path / "key.pub", "--labels", tmp_path]


@pytest.fixture
def card(tmp_path, monkeypatch):
    def insert(**facts):
        (tmp_path / "lsblk.json").write_text(json.dumps({"blockdevices": [CARD | facts]}))
        (tmp_path / "sdq").write_bytes(b"holiday photos" * 200_000)
        return tmp_path / "sdq"

    (tmp_path / "lsblk").write_text('#!/bin/sh\nexec cat "$0.json"\n')
    (tmp_path / "lsblk").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    return insert


def test_a_card_is_erased_only_once_its_name_is_typed(ripeline, words, stock, card, tmp_path):
    packed, device = tmp_path / "stock.img.xz", card(children=[CARD | {"type": "part", "label": "CAMERA"}])
    packed.write_bytes(lzma.compress(stock.read_bytes(), preset=0))
    refused = ripeline(*words, "--image", packed, "--to", device, input="yes\n")
    assert "(SD Reader, 32.0 GB, holding CAMERA) will be erased" in refused.stderr
    assert (refused.exit_code, device.read_bytes()[:7]) == (1, b"holiday")

    assert ripeline(*words, "--image", packed, "--to", device, input="sdq\n").exit_code == 0
    written = device.read_bytes()
    assert (len(written), written[-6:], b"holiday" in written) == (stock.stat().st_size, b"rootfs", False)
    boot = copy_out(device, tmp_path / "boot")
    assert (boot / "ripeline/bundle.tar").read_bytes() == words[1].read_bytes()
    config = (boot / "config.txt").read_text()
    assert config.startswith(CONFIG["config.txt"])
    assert "\n[all]\ngpio=17=op,dh,pu\ngpio=23=op,dl,pd\n" in config


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({"children": [CARD | {"children": [CARD | {"mountpoint": "/"}]}]}, "this computer runs from it"),
        ({"children": [CARD | {"mountpoint": "/media/ana/x"}]}, "mounted at /media/ana/x"),
        ({"children": [CARD | {"fstype": "crypto_LUKS"}]}, "encrypted"),
        ({"type": "part"}, "not a whole disk"),
        ({"rm": False}, "a fixed disk"),
        ({"ro": True}, "write-protected"),
        ({"size": 0}, "no card in it"),
        ({"size": 2 * 10**12}, "at 2000 GB it may be a drive"),
        ({"size": 10**6}, "use a larger card"),
    ],
)
def test_a_disk_that_is_no_spare_card_is_left_alone(refusal, words, stock, card, facts, said):
    device = card(**facts)
    assert said in refusal(*words, "--image", stock, "--to", device, "--yes")
    assert device.read_bytes() == b"holiday photos" * 200_000


def test_a_card_that_reads_back_wrong_is_reported(refusal, words, stock, card, monkeypatch):
    device, forget = card(), images.forget_cached

    def lose_a_byte(file):
        forget(file)
        if os.path.samestat(os.fstat(file.fileno()), device.stat()):
            os.pwrite(file.fileno(), b"!", 3_000_000)

    monkeypatch.setattr(images, "forget_cached", lose_a_byte)
    assert "does not read back as written" in refusal(*words, "--image", stock, "--to", device, "--yes")


def test_a_bad_image_is_refused_before_the_card_is_touched(refusal, words, stock, card, tmp_path):
    whole, device = stock.read_bytes(), card()
    for content, said in (
        (whole[:-512], "cut short, at"),
        (lzma.compress(whole, preset=0)[:-20], "cut short or damaged"),
        (b"<html>404</html>", "not a Raspberry Pi OS image"),
        (system_image(tmp_path / "a", TRIXIE).read_bytes(), "it is Trixie, but"),
        (system_image(tmp_path / "b", BOOKWORM | {"kernel7.img": "x"}).read_bytes(), "32-bit"),
        (system_image(tmp_path / "c", BOOKWORM | {"big": "x" * 900_000}, 1).read_bytes(), "cannot take"),
    ):
        (tmp_path / "bad").write_bytes(content)
        hotspot = ["--hotspot", "Shed", "--country", "my"]
        assert said in refusal(*words, *hotspot, "--image", tmp_path / "bad", "--to", device, "--yes")
    assert device.read_bytes() == b"holiday photos" * 200_000
    assert not list(tmp_path.glob("*.html"))


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (["--hostname", "line 1"], "cannot be a host name"),
        (["--user", "a'b"], "cannot be a user's name"),
        (["--user", "ripeline"], "already uses the name"),
        (["--wifi", "Mill", "--wifi-password", "long enough"], "--country GB"),
        (["--hotspot", "Mill", "--wifi-password", "short", "--country", "MY"], "8 to 63"),
        (["--hotspot", "é" * 17, "--country", "MY"], "1 to 32 bytes"),
        (["--hotspot", "A", "--wifi", "B"], "one radio"),
        (["--timezone", "asia/jakarta"], 'did you mean "Asia/Jakarta"'),
    ],
)
def test_settings_that_would_strand_a_board_are_refused(refusal, words, stock, tmp_path, more, said):
    assert said in refusal(*words, *more, "--image", stock, "--to", tmp_path / "out.img")
    assert not (tmp_path / "out.img").exists()


def test_there_is_no_default_login_and_no_default_disk(ripeline, refusal, words, stock, toy, tmp_path):
    to = ["--image", stock, "--to", tmp_path / "out.img"]
    assert "no default user" in refusal(*words[:2], *to)
    assert "no default password" in refusal(*words[:4], *to)
    assert "Missing option '--to'" in ripeline(*words, *to[:2]).stderr
    assert "the stock image itself" in refusal(*words, *to[:3], stock)
    assert "push --setup" in refusal("flash", toy(board="jetson").path, *to)
    for text, said in (
        ("-----BEGIN OPENSSH PRIVATE KEY-----", "private key"),
        (KEY[:40], "not a public key"),
    ):
        (tmp_path / "key.pub").write_text(text)
        assert said in refusal(*words, *to)
    assert [path.name for path in tmp_path.iterdir()] == ["key.pub"]
