"""Sending a bundle to one board, and going back by hand."""

from contextlib import ExitStack

from deploy.bundle.file import Bundle
from deploy.fleet.link import connect
from deploy.fleet.visit import Visit
from edge.errors import RipelineError

_REBOOT = "reboot it to load the new boot settings"


def push(visit: Visit, bundle: Bundle, watch_s: float, setup: bool) -> str:
    """With `setup`, root makes its changes too; those to packages and pins wait for the self-test."""
    manifest, must_reboot = bundle.manifest, False
    with ExitStack() as stack:
        if setup:
            visit.step("setting up")
            root = stack.enter_context(connect(visit.host, visit.ssh, as_root=True))
            files = {name: bundle.read(name).decode() for name in manifest.under("system/")}
            root.ask("prepare", manifest=manifest.text, files=files)
        wanted = visit.link.ask("offer", manifest=manifest.text, setup=setup)
        visit.step("uploading", sum(manifest.files[name].size for name in wanted))
        for name in wanted:
            visit.link.ask("take", visit.counted(bundle.content(name)), name=name)
        visit.step("unpacking and testing")
        visit.link.ask("stage")
        if setup:
            must_reboot = root.ask("provision")

    visit.step("starting and watching")
    try:
        changed = visit.link.ask("activate", watch_s=watch_s)
    except RipelineError as error:
        if must_reboot:
            raise RipelineError(f"{error}; {_REBOOT}, and push again") from error
        raise
    done = f"updated ({visit.moved / 1e6:.2f} MB sent)" if changed else "up to date"
    return f"{done}; {_REBOOT}" if must_reboot else done


def roll_back(visit: Visit, watch_s: float) -> str:
    visit.step("going back")
    visit.link.ask("roll_back", watch_s=watch_s)
    return "went back"
