"""Uses the second core: the figures are computed in a child process while this one loads the drawing libraries."""

import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable, Collection
from contextlib import suppress
from importlib import import_module
from typing import Any, BinaryIO, NoReturn, TypeVar

from reportgen.cli import console
from reportgen.errors import OutputError, ReportgenError
from reportgen.progress import Progress

T = TypeVar("T")


class Worker:
    """Runs a job that needs only to give back a result. Forking is safe this early, and only on Linux."""

    def __init__(self, formats: Collection[str]) -> None:
        self._formats = formats

    def __call__(self, job: Callable[[Progress], T]) -> T:
        if sys.platform != "linux":
            with console.progress() as progress:
                return job(progress)
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            os.close(reading)
            _serve(job, os.fdopen(writing, "wb"))
        os.close(writing)
        try:
            self._load_libraries()
            with os.fdopen(reading, "rb") as pipe:
                outcome = pickle.load(pipe)
        except EOFError:
            raise OutputError("The run was stopped by the system, probably for lack of memory.") from None
        except BaseException:
            # The child gets the chance to remove its temporary files.
            os.kill(child, signal.SIGINT)
            raise
        finally:
            os.waitpid(child, 0)
        if isinstance(outcome, BaseException):
            raise outcome
        result: T = outcome
        return result

    def _load_libraries(self) -> None:
        import_module("reportgen.document.pages")
        if {"html", "pdf", "eml", "brief"} & {*self._formats}:
            import_module("reportgen.charts.gallery").warm_up()
        if {"pdf", "eml", "brief"} & {*self._formats}:
            with suppress(ReportgenError):
                import_module("reportgen.document.renderer").warm_up()


def _serve(job: Callable[[Progress], Any], pipe: BinaryIO) -> NoReturn:
    try:
        try:
            with console.progress() as progress:
                outcome = job(progress)
        except (ReportgenError, KeyboardInterrupt) as error:
            outcome = error
        except Exception:
            outcome = RuntimeError(traceback.format_exc())
        pickle.dump(outcome, pipe)
        pipe.close()
    finally:
        os._exit(0)
