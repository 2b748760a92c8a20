"""picamera2's packages, from a small archive on loopback to a real apt in a scratch root."""

import gzip
import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from deploy.agent import system
from deploy.agent.store import Store
from deploy.bundle.debs import as_archive
from deploy.bundle.file import Bundle
from tests.deploy.samples import deb
from tests.deploy.scratch import ScratchBoard

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="dpkg is not installed")


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive") / "debs"
    return {
        "pi": [
            deb(folder, "python3-picamera2", Depends="libcamera (>= 1:0.5), jpeg, absent | av:any"),
            deb(folder, "libcamera", "1:0.5"),
            deb(folder, "rpicam-apps-lite", Depends="libcamera"),
        ],
        "debian": [
            deb(folder, "libcamera", "0.9"),
            deb(folder, "libjpeg-turbo", Provides="jpeg (= 62)"),
            deb(folder, "av", **{"Multi-Arch": "allowed"}),
            deb(folder, "unrelated", arch="all"),
        ],
    }


@pytest.fixture
def archive(pool, tmp_path):
    """Yields the options that name it."""
    for suite, debs in pool.items():
        members, _ = as_archive(debs)
        index = tmp_path / f"served/dists/{suite}/main/binary-arm64/Packages.gz"
        index.parent.mkdir(parents=True)
        index.write_bytes(gzip.compress(members.pop("debs/Packages")))
        for name, path in members.items():
            shutil.copy(path, tmp_path / "served" / name.removeprefix("debs/"))
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    )
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield [word for suite in pool for word in ("--archive", f"http://127.0.0.1:{server.server_port}", suite)]
    server.shutdown()
    server.server_close()


@pytest.fixture
def words(station_file, tmp_path):
    return [
        "bundle",
        station_file(('"usb"', '"picamera"')),
        "--board",
        "pi-bookworm",
        "-o",
        tmp_path / "x.tar",
    ]


def test_the_newest_of_all_that_picamera2_needs_is_fetched_once(ripeline, words, archive, tmp_path):
    ripeline(*words, *archive)
    first = Bundle(tmp_path / "x.tar").manifest
    assert sorted(name.removeprefix("debs/") for name in first.under("debs/")) == [
        "Packages",
        "av_1.0.deb",
        "libcamera_1.0.5.deb",
        "libjpeg-turbo_1.0.deb",
        "python3-picamera2_1.0.deb",
        "rpicam-apps-lite_1.0.deb",
    ]
    shutil.rmtree(tmp_path / "served")
    assert ripeline(*words, *archive).exit_code == 0
    assert Bundle(tmp_path / "x.tar").manifest == first


def test_a_faulty_archive_or_folder_is_refused(refusal, words, archive, tmp_path):
    assert "no archive has the package jpeg" in refusal(*words, *archive[:3])
    assert "cannot be fetched (File not found)" in refusal(*words, *archive[:2], "sid")
    (tmp_path / "served/av_1.0.deb").write_text("tampered")
    assert "av_1.0.deb: it does not match the archive's checksum" in refusal(*words, *archive)
    assert "av_1.0.deb: it is damaged" in refusal(*words, "--debs", tmp_path / "served")
    assert "holds no python3-picamera2" in refusal(*words, "--debs", tmp_path)
    deb(tmp_path, "libcamera", arch="armhf")
    assert "it is for armhf" in refusal(*words, "--debs", tmp_path)


@pytest.mark.skipif(not shutil.which("apt-get") or os.geteuid() != 0, reason="it takes apt, and root")
def test_apt_installs_them_with_no_network(ripeline, words, pool, tmp_path):
    ripeline(*words, "--debs", pool["pi"][0].parent)
    bundle, board = Bundle(tmp_path / "x.tar"), ScratchBoard(tmp_path / "board")
    root = board.root
    for folder in (
        "var/lib/dpkg",
        "var/cache/apt/archives/partial",
        "var/log/apt",
        "var/lib/apt",
        "etc/apt/apt.conf.d",
    ):
        (root / folder).mkdir(parents=True)
    board.write("var/lib/dpkg/status", "")
    board.write(
        "apt.conf",
        f'Dir "{root}"; APT::Architecture "arm64"; APT::Sandbox::User "root";'
        f'DPkg::Options {{ "--root={root}"; "--force-architecture"; "--log=/dev/null"; }};',
    )
    board.add_program("apt-get", f'APT_CONFIG=$root/apt.conf exec {shutil.which("apt-get")} "$@"')
    board.add_program("dpkg", f'exec {shutil.which("dpkg")} --root="$root" --log=/dev/null "$@"')
    board.add_program(
        "dpkg-query",
        f'[ "$3" != python3-lgpio ] || exec printf installed\n'
        f'exec {shutil.which("dpkg-query")} --root="$root" "$@"',
    )
    store = Store(root / "store")
    for name, member in bundle.manifest.under("debs/").items():
        store.add(name, member, bundle.content(name))

    assert system.missing_packages(board.machine, bundle.manifest) == ["python3-picamera2"]
    system.install_packages(board.machine, bundle.manifest, store)
    assert system.missing_packages(board.machine, bundle.manifest) == []
    installed = {path.name for path in (root / "usr/share").iterdir()}
    assert installed == {"python3-picamera2", "libcamera", "libjpeg-turbo", "av"}
