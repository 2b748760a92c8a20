"""Doing one job on many boards at once, and saying how each came out."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass

import click
from rich.progress import Progress

from deploy.fleet.hosts import Host
from deploy.fleet.link import Link, Ssh, connect
from deploy.transfer import bars
from edge.errors import RipelineError
from edge.progress import console

AT_ONCE = 16


@dataclass(frozen=True)
class Outcome:
    board: str
    ok: bool
    detail: str
    bytes: int  # of bundle members sent, or of records fetched
    running: bool | None = None  # None: the board could not be asked
    release: str | None = None
    model: str | None = None


class Visit:
    """One board's connection and progress bar."""

    def __init__(self, host: Host, ssh: Ssh, shown: Progress) -> None:
        self.host, self.ssh, self.moved = host, ssh, 0
        self._shown, self._task = shown, shown.add_task(f"{host}: connecting", total=None)
        self._open = ExitStack()
        self._link: Link | None = None

    @property
    def link(self) -> Link:
        self._link = self._link or self._open.enter_context(connect(self.host, self.ssh))
        return self._link

    def step(self, doing: str, size: int | None = None) -> None:
        self._shown.update(self._task, description=f"{self.host}: {doing}", total=size)
        if not console.is_terminal:
            console.print(f"{self.host}: {doing}")

    def counted(self, content: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in content:
            self.moved += len(chunk)
            self._shown.advance(self._task, len(chunk))
            yield chunk

    def do(self, job: "Callable[[Visit], str]") -> Outcome:
        status = {}
        try:
            with self._open:
                detail, ok = job(self), True
                status = self.link.ask("status")
        except (RipelineError, OSError) as error:
            detail, ok = str(error), False
            if self._link:  # on a new connection, since the failure may have been that one's
                with suppress(RipelineError), connect(self.host, self.ssh) as link:
                    status = link.ask("status")
        self._shown.remove_task(self._task)
        return Outcome(str(self.host), ok, detail, self.moved, **status)


def visit_all(hosts: Sequence[Host], ssh: Ssh, job: Callable[[Visit], str]) -> list[Outcome]:
    """`job` returns what it did. A board that fails does not stop the rest."""
    with bars() as shown:
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            return list(pool.map(lambda host: Visit(host, ssh, shown).do(job), hosts))
        finally:
            pool.shutdown(cancel_futures=True)  # after Ctrl-C, begin no more boards


def report(outcomes: Sequence[Outcome], as_json: bool) -> None:
    width = max(len("board"), *(len(outcome.board) for outcome in outcomes))
    if not as_json:
        click.secho(f"{'board':<{width}}  station  {'release':<12}  {'model':<12}  result", bold=True)
    for each in outcomes:
        state = {True: "running", False: "stopped", None: "unknown"}[each.running]
        result = each.detail if each.ok else click.style(f"FAILED: {each.detail}", fg="red")
        row = f"{each.board:<{width}}  {state}  {each.release or '-':<12}  {each.model or '-':<12}  {result}"
        click.echo(json.dumps(asdict(each)) if as_json else row)
    if failed := [outcome.board for outcome in outcomes if not outcome.ok]:
        raise RipelineError(f"{len(failed)} of {len(outcomes)} failed: {', '.join(failed)}")
