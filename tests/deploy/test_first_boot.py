"""From `flash` to a running station: the card's own scripts are run, in a scratch root."""

import configparser
import hashlib
import html
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import tomli
import yaml
from passlib.hash import sha512_crypt

from edge.page.pin import as_typed, station_pin
from tests.deploy.samples import BOOKWORM, CONFIG, KEY, TRIXIE, copy_out, system_image

NAME, PASSWORD = """Ana's "mill"; $HOME <é>""", """pa ss'"$(touch x)`id`\\n#;"""
IMAGER_SCRIPT = '#!/bin/bash\nset +e\n: /usr/lib/userconf-pi/userconf ana\nrm -f "$0"\nexit 0\n'
IMAGER_CMDLINE = "rootwait systemd.run=/boot/firstrun.sh systemd.unit=kernel-command-line.target\n"
UNIT = "etc/systemd/system/multi-user.target.wants/ripeline-first-boot.service"


def first_boot(board):
    """Runs what the enabled unit says, if its condition holds."""
    unit = dict(re.findall(r"(?m)^(\w+)=(.*)", board.read(UNIT)))
    if not board.machine.path(unit["ConditionPathExists"]).exists():
        return None
    orders = board.machine.path(unit["ConditionPathExists"])
    hurried = json.loads(orders.read_text())
    hurried["station"]["watch_s"] = 0
    orders.write_text(json.dumps(hurried))
    words = [board.machine.path(w) if w.startswith("/") else w for w in shlex.split(unit["ExecStart"])]
    return subprocess.run(words, env=os.environ | {"RIPELINE_ROOT": str(board.root)}).returncode


def wifi_profile(board):
    file = board.root / "etc/NetworkManager/system-connections/ripeline.nmconnection"
    assert file.stat().st_mode & 0o777 == 0o600
    profile = configparser.ConfigParser()
    profile.read(file)
    name = bytes(map(int, profile["wifi"]["ssid"].split(";")[:-1]))
    assert name.decode() == NAME
    return profile, lambda password: hashlib.pbkdf2_hmac("sha1", password.encode(), name, 4096, 32).hex()


@pytest.mark.skipif(not shutil.which("mcopy"), reason="mtools is not installed")
def test_a_bookworm_card_with_a_hotspot_survives_power_cuts(ripeline, toy, new_board, tmp_path):
    bundle, board, card = toy(), new_board(), tmp_path / "it's a $card.img"
    (tmp_path / "key.pub").write_bytes(f"\ufeff{KEY} {NAME}\r\n".encode())
    result = ripeline(
        *("flash", bundle.path, "--image", system_image(tmp_path / "stock.img", BOOKWORM), "--to", card),
        *("--hostname", "line-1", "--user", "grower", "--ssh-key", tmp_path / "key.pub"),
        *("--hotspot", NAME, "--country", "my", "--labels", tmp_path, "--timezone", "Asia/Jakarta"),
    )
    assert result.exit_code == 0, result.output
    boot = copy_out(card, board.root / "boot/firmware")
    assert " systemd.run=/boot/firstrun.sh " in (boot / "cmdline.txt").read_text()
    subprocess.run(["sh", boot / "firstrun.sh"], check=True)
    assert (boot / "cmdline.txt").read_text() == BOOKWORM["cmdline.txt"]
    assert not (boot / "firstrun.sh").exists()

    for step in (
        "rename .*authorized_keys",
        r"open .*libraries/\w+\.partial/filler/payload",
        r"rename .*current",
    ):
        board.write("cut", step)
        assert first_boot(board) == -9
        board.power_off()
    (board.root / "cut").unlink()
    assert first_boot(board) == 0
    assert board.running == bundle.manifest.id
    assert first_boot(board) is None
    assert board.reboot() == bundle.manifest.id

    assert board.read("home/grower/.ssh/authorized_keys") == f"{KEY} {NAME}\n"
    assert (board.read("run/password"), board.read("etc/ssh/sshd_config.d/ripeline.conf")) == (
        "",
        "PasswordAuthentication no\n",
    )
    assert board.read("etc/hosts") == "127.0.0.1\tlocalhost\n127.0.1.1\tline-1\n"
    assert {
        "hostnamectl set-hostname line-1",
        "timedatectl set-timezone Asia/Jakarta",
        "raspi-config nonint do_wifi_country MY",
        "systemctl enable ripeline.service",
    } <= set(board.read("run/calls").splitlines())
    assert f"release {bundle.manifest.id} is running" in (boot / "ripeline-first-boot.log").read_text()
    assert not {"bundle.tar", "first-boot.json"} & {path.name for path in (boot / "ripeline").iterdir()}

    page = (tmp_path / "line-1-label.html").read_text(encoding="utf-8")
    label = {key: html.unescape(text) for key, text in re.findall(r'<code id="(\w+)">([^<]*)', page)}
    profile, key_of = wifi_profile(board)
    assert (label["name"], key_of(label["password"])) == (NAME, profile["wifi-security"]["psk"])
    assert (profile["wifi"]["mode"], profile["ipv4"]["address1"]) == ("ap", "10.42.0.1/24")
    assert as_typed(label["pin"]) == station_pin(board.records)
    started = board.read("run/journal").rpartition("running ")[2].splitlines()[0]
    with Path(started).open("rb") as station:
        assert label["address"] == "http://{host}:{port}".format(**tomli.load(station)["page"])


def test_a_trixie_card_from_imager_keeps_its_settings(ripeline, toy, new_board):
    board, bundle = new_board(), toy("never-ready", board="pi-trixie")
    boot = board.root / "boot/firmware"
    imagers = "#cloud-config\nhostname: old\nuser: {name: ana}\nbootcmd:\n- echo hello\n"
    for name, text in (CONFIG | TRIXIE | {"user-data": imagers}).items():
        (boot / name).write_text(text)
    words = ["flash", bundle.path, "--to", boot, "--hostname", "line-2"]
    ripeline(*words)
    login = ["--user", "grower", "--ask-password", "--wifi", NAME, "--country", "ID"]
    assert ripeline(*words, *login, input=f"{PASSWORD}\n" * 4).exit_code == 0

    assert (boot / "config.txt").read_text().count("gpio=17") == 1
    assert not any(PASSWORD.encode()[:4] in path.read_bytes() for path in boot.rglob("*.json"))
    cloud = yaml.safe_load((boot / "user-data").read_text())
    theirs, (shell, hook, *options) = cloud["bootcmd"]
    assert (theirs, cloud["user"], cloud["hostname"]) == ("echo hello", {"name": "ana"}, "line-2")
    path = f"{board.root}/usr/bin:{os.environ['PATH']}"
    subprocess.run([shell, board.machine.path(hook), *options], env={"PATH": path}, check=True)
    assert "systemctl start --no-block ripeline-first-boot.service" in board.read("run/calls")

    # A bundle that was spoilt on the card leaves a board that can be reached, and that tries again.
    whole = (boot / "ripeline/bundle.tar").read_bytes()
    (boot / "ripeline/bundle.tar").write_bytes(whole[: len(whole) // 2])
    assert first_boot(board) == 1
    assert "station: FAILED: bundle.tar is damaged" in (boot / "ripeline-first-boot.log").read_text()
    profile, key_of = wifi_profile(board)
    assert profile["wifi-security"]["psk"] == key_of(PASSWORD)
    assert sha512_crypt.verify(PASSWORD, board.read("run/password"))
    assert not (board.root / "etc/sudoers.d/ripeline-login").exists()

    (boot / "ripeline/bundle.tar").write_bytes(whole)
    assert first_boot(board) == 0
    assert (
        "installed, but the station did not start (no camera"
        in (boot / "ripeline-first-boot.log").read_text()
    )


def test_imagers_own_first_run_script_still_runs(ripeline, toy, new_board):
    board = new_board()
    board.write("boot/firmware/firstrun.sh", IMAGER_SCRIPT)
    board.write("boot/firmware/cmdline.txt", IMAGER_CMDLINE)
    for _ in range(2):
        assert ripeline("flash", toy().path, "--to", board.root / "boot/firmware").exit_code == 0
    assert board.read("boot/firmware/cmdline.txt") == IMAGER_CMDLINE
    shebang, _, *rest = board.read("boot/firmware/firstrun.sh").split("\n")
    assert "\n".join([shebang, *rest]) == IMAGER_SCRIPT
    subprocess.run(["bash", board.root / "boot/firmware/firstrun.sh"], check=True)
    assert (board.root / UNIT).exists()
