"""Uses the second core. One child process computes the figures, another paints charts, and this one sets the pages."""

import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from itertools import count
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from reportgen.cli import console
from reportgen.cli.processes import CAN_FORK, Child
from reportgen.errors import ReportgenError
from reportgen.progress import Progress

T = TypeVar("T")

_WITH_PDF = {"pdf", "eml", "brief"}


class Worker:
    """A `jobs.Runner`. Make it early: the painter loads matplotlib while the config and the data are read."""

    def __init__(self, children: ExitStack, formats: str, sending: bool) -> None:
        wanted = {name.strip() for name in formats.lower().split(",")}
        self._children, self._prints = children, sending or bool(wanted & _WITH_PDF)
        paints = CAN_FORK and (self._prints or "html" in wanted)
        self.aside = _Painter(children.enter_context(Child(_paint))) if paints else None

    def __call__(self, job: Callable[[Progress], T]) -> T:
        if not CAN_FORK:
            return _with_progress(job)
        child = self._children.enter_context(Child(partial(_compute, job)))
        self.load_libraries()
        result: T = _unwrapped(child.receive())
        return result

    def load_libraries(self) -> None:
        """Those that this process will need, while the children are busy."""
        import_module("reportgen.document.pages")
        import_module("babel.dates")
        if self._prints:
            with suppress(ReportgenError):
                import_module("reportgen.document.renderer").warm_up()


@contextmanager
def worker(formats: str, sending: bool = False) -> Iterator[Worker]:
    with ExitStack() as children:
        yield Worker(children, formats, sending)


class _Painter:
    """Hands jobs to a child, which does them in order."""

    def __init__(self, child: Child) -> None:
        self._child, self._numbers = child, count()
        self._outcomes: list[Any] = []

    def __call__(self, job: Callable[[], Any]) -> Callable[[], Any]:
        self._child.send(job)
        return partial(self._result, next(self._numbers))

    def _result(self, number: int) -> Any:
        while len(self._outcomes) <= number:
            self._outcomes.append(self._child.receive())
        return _unwrapped(self._outcomes[number])


def _paint(link: Connection) -> None:
    import_module("reportgen.charts.export").warm_up()
    # Replies wait in a thread, since the parent reads none until it has sent all of its jobs.
    replies = ThreadPoolExecutor(1)
    while True:
        replies.submit(link.send, _outcome(link.recv()))


def _compute(job: Callable[[Progress], Any], link: Connection) -> None:
    link.send(_outcome(partial(_with_progress, job)))


def _with_progress(job: Callable[[Progress], T]) -> T:
    with console.progress() as progress:
        return job(progress)


def _outcome(job: Callable[[], Any]) -> Any:
    """The job's result, or an error that can be sent to the parent."""
    try:
        return job()
    except (ReportgenError, KeyboardInterrupt) as error:
        return error
    except Exception:
        return RuntimeError(traceback.format_exc())


def _unwrapped(outcome: Any) -> Any:
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
