"""Uses the second core. One child process computes the figures, another paints charts, and this one sets the pages."""

import gc
import os
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from typing import Self, TypeVar

from reportgen.cli import processes, signals
from reportgen.cli.processes import ChildExecutor
from reportgen.core.errors import ReportgenError
from reportgen.core.progress import Progress

T = TypeVar("T")

MOST_CHILDREN = 4
"""How many of a portfolio's configs run at once. Each may need a gigabyte of memory."""

_FORMATS_WITH_PDF = {"pdf", "eml", "brief"}
_FORMATS_WITHOUT_CHARTS = {"json", "xlsx", "md"}


class Worker(ExitStack):
    """A `jobs.Runner`. The painter starts at once, to load matplotlib while the config and the data are read.

    Where processes cannot be forked, everything runs in this one.
    """

    def __init__(self, painting: bool) -> None:
        super().__init__()
        self._makes_pdf = False
        self.executor: ChildExecutor | None = None
        # The collection at exit would take a tenth of a second, and nothing depends on it.
        self.callback(gc.freeze)
        if painting and processes.CAN_FORK:
            # Every process needs numpy, so it is loaded once and inherited.
            import_module("numpy")
            self.executor = ChildExecutor(_start_painter)
            self.callback(self.executor.kill)

    def making(self, formats: Collection[str]) -> Self:
        """Say which formats are wanted, so that only their libraries are loaded."""
        self._makes_pdf = not _FORMATS_WITH_PDF.isdisjoint(formats)
        if self.executor and _FORMATS_WITHOUT_CHARTS.issuperset(formats):
            self.executor.kill()
            self.executor = None
        return self

    def __call__(self, job: Callable[[Progress], T]) -> T:
        if not processes.CAN_FORK:
            return _with_progress(job)
        computer = ChildExecutor(partial(_with_progress, job))
        try:
            self.load_libraries()
            result: T = computer.first_future().result()
        except BaseException:
            computer.shutdown(cancel_futures=True)
            # A child that was killed could not remove its copies of the data.
            import_module("reportgen.scratch").remove_abandoned()
            raise
        computer.shutdown(wait=False)
        self.callback(computer.shutdown)
        return result

    def run_all(self, jobs: Sequence[Callable[[], T]]) -> list[T | Exception]:
        """Each child loads the libraries once, and then runs one job after another."""
        from reportgen.cli import console
        from reportgen.jobs import directly

        gc.freeze()
        collected = [partial(_then_collect, job) for job in jobs]
        if not processes.CAN_FORK:
            return directly.run_all(collected)
        log = console.occasional_lines()
        children = min(len(os.sched_getaffinity(0)), MOST_CHILDREN)
        try:
            return processes.run_each(collected, children, lambda done: log(f"{done} of {len(jobs)} models done"))
        finally:
            # A child that was killed could not remove its copies of the data.
            import_module("reportgen.scratch").remove_abandoned()

    def load_libraries(self) -> None:
        """Load what this process will need, while the children are busy."""
        for module in ("reportgen.document.pages", "babel.dates", "filelock"):
            import_module(module)
        # These read files on their first call.
        import_module("reportgen.formats").Formats("en_GB").number(1000)
        import_module("reportgen.evaluation.software").software_versions()
        if self._makes_pdf:
            with suppress(ReportgenError):
                import_module("reportgen.outputs.renderer").warm_up()
        gc.freeze()


def _start_painter() -> None:
    """If this fails, so will the first chart, and that error is the one to be shown."""
    # Matplotlib's notices, such as that it is building its font cache, mean nothing to the user.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    import_module("reportgen.charts.painter").warm_up()


def _then_collect(job: Callable[[], T]) -> T:
    """The collector is off, so without this each job would keep the memory of all those before it."""
    try:
        return job()
    except Exception:
        signals.raise_if_stopped()
        raise
    finally:
        gc.collect(0)


def _with_progress(job: Callable[[Progress], T]) -> T:
    from reportgen.cli import console

    with console.progress() as progress:
        return job(progress)
