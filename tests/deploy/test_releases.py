"""The board's side of an update, with the power failing before each change to its files in turn."""

import sys
from itertools import count

import pytest

from deploy.agent import system
from deploy.agent.releases import Release, Releases
from deploy.agent.service import Service
from deploy.agent.updates import Updater

_CHANGES = ("os.rename", "os.symlink", "os.remove", "os.mkdir", "os.rmdir")
_changes_left = []


class PowerCut(BaseException):
    pass


def _audit(event, arguments):
    """Once the power is off, not even a `finally` can change a file."""
    if _changes_left and (event in _CHANGES or (event == "open" and "w" in str(arguments[1]))):
        _changes_left[0] -= 1
        if _changes_left[0] < 0:
            raise PowerCut


@pytest.fixture(scope="module", autouse=True)
def _audited():
    sys.addaudithook(_audit)


@pytest.fixture
def update(monkeypatch):
    monkeypatch.setattr(Release, "self_test", lambda self: None)
    monkeypatch.setattr(Service, "restart", lambda self, watch_s: None)
    monkeypatch.setattr(Service, "running", lambda self: None)
    monkeypatch.setattr(system, "missing_packages", lambda *_: [])
    monkeypatch.setattr("os.fsync", lambda descriptor: None)

    def run(machine, bundle, changes=None):
        """Returns whether it got to the end."""
        machine.path("/opt/ripeline").mkdir(parents=True, exist_ok=True)
        updater, manifest = Updater(machine), bundle.manifest
        _changes_left[:] = [] if changes is None else [changes]
        try:
            with updater.alone():
                for name in updater.wanted(manifest):
                    updater.releases.store.add(name, manifest.files[name], bundle.content(name))
                release = updater.stage(manifest)
                system.write_boot_lines(machine, manifest)
                updater.activate(release, 0)
        except PowerCut:
            return False
        finally:
            _changes_left.clear()
        return True

    return run


@pytest.mark.parametrize("change", [{}, {"boot": ["gpio=17=op,dl,pd"]}], ids=["same wiring", "rewired"])
def test_whenever_the_power_fails_a_whole_release_that_fits_the_wiring_starts(new_board, toy, update, change):
    oldest, old, new = toy("oldest"), toy("old"), toy("new", **change)
    started = []
    for changes in count():
        machine = new_board(str(changes)).machine
        update(machine, oldest)
        update(machine, old)
        finished = update(machine, new, changes)

        release = Releases(machine).to_run()
        started.append((release.folder / "model.onnx").read_text())
        assert release.fits_wiring
        assert (release.folder / "runtime/edge/__main__.py").stat().st_size
        assert (release.libraries / "filler/payload").stat().st_size == 500_000
        if finished:
            break
        assert update(machine, new)
        releases = Releases(machine)
        assert releases.to_run().id == new.manifest.id
        assert releases.linked("current/replaced").id == old.manifest.id
        assert {path.name for path in releases.home.glob("releases/*")} == {old.manifest.id, new.manifest.id}
    assert started == sorted(started, reverse=True)
    assert started.count("old") > 15
    assert started.count("new") > 5


def test_a_stored_file_that_has_rotted_is_asked_for_again(new_board, toy, update):
    machine, bundle = new_board().machine, toy()
    update(machine, bundle)
    Releases(machine).store.path(bundle.manifest.files["model.onnx"]).write_text("w0rks")
    assert Updater(machine).wanted(bundle.manifest) == ["model.onnx"]


def test_unpacked_files_that_have_rotted_are_mended_by_the_next_push(new_board, toy):
    machine, bundle = new_board().machine, toy(more={"self_test.py": b"import filler"})
    updater = Updater(machine)
    for name, member in bundle.manifest.files.items():
        updater.releases.store.add(name, member, bundle.content(name))
    library = updater.stage(bundle.manifest).libraries / "filler/__init__.py"
    library.write_text("raise SystemError")
    updater.stage(bundle.manifest)
    assert library.read_text() == ""
