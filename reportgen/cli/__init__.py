"""The command line, which is the only part that prints."""

import sys

from reportgen.cli.processes import run_and_leave
from reportgen.cli.worker import Worker


def main() -> None:
    run_and_leave(_run)


def _run() -> int:
    with Worker(painting=bool({"build", "monitor", "render"} & {*sys.argv[1:2]})) as worker:
        from reportgen.cli.app import run

        return run(worker)
