"""Where the work is done: on this machine's cores, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from edge.errors import RipelineError
from edge.parallel import WORKERS, in_parallel

if TYPE_CHECKING:
    from distributed import Client, Future

R = TypeVar("R")
Jobs = Iterable[tuple[Any, ...]]

CONNECT_S = 10


class Workers:
    """This machine. Results come in the order of their jobs."""

    share_a_disk = True

    def share(self, large: Any) -> Any:
        """What to put in a job in place of something that many jobs need."""
        return large

    def measure(self, work: Callable[..., R], jobs: Jobs) -> Iterator[R]:
        """For work on photos, which releases the interpreter lock."""
        return in_parallel(lambda job: work(*job), jobs)

    def fit(self, work: Callable[..., R], jobs: Jobs) -> Iterator[R]:
        """For scikit-learn, which mostly holds it. Large arrays reach the processes as shared memory."""
        from joblib import Parallel, delayed

        return Parallel(n_jobs=WORKERS, return_as="generator")(delayed(work)(*job) for job in jobs)


class Cluster(Workers):
    share_a_disk = False

    def __init__(self, client: "Client") -> None:
        self._client = client

    def share(self, large: Any) -> Any:
        return self._client.scatter([large], hash=False)[0]

    def measure(self, work: Callable[..., R], jobs: Jobs) -> Iterator[R]:
        """Only a few jobs ahead of the workers, so that photos do not pile up in the scheduler."""
        ahead = 4 * max(1, sum(self._client.nthreads().values()))
        pending: deque[Future] = deque()
        for job in jobs:
            pending.append(self._client.submit(work, *job, pure=False))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    fit = measure


@contextmanager
def workers_at(address: str | None) -> Iterator[Workers]:
    if address is None:
        yield Workers()
        return
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise RipelineError(
            '--cluster needs Dask; in a clone of Ripeline, run: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RipelineError(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler`"
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_S)
        except TimeoutError as error:
            raise RipelineError(
                f"{address} has no workers; start some with `dask worker {address}`"
            ) from error
        yield Cluster(client)
