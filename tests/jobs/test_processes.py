import gc
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from subprocess import PIPE

import pytest

import reportgen
from reportgen.outputs.renderer import library
from reportgen.scratch import ScratchFolder
from tests.support import ROOT, command, evaluate, files_in, project, run, scored

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has child processes")

# As on macOS and Windows.
NO_FORK = "import os, reportgen.cli.processes\nreportgen.cli.processes.CAN_FORK = False\ndel os.fork\n"


def with_startup(folder, code):
    """An environment in which Python runs this code first."""
    (folder / "sitecustomize.py").write_text(code)
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT), os.environ.get("PYTHONPATH", "")])}


def children_of(process, count):
    """Waits until the process has this many."""
    while len(children := Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()) < count:
        assert process.poll() is None
        time.sleep(0.002)
    return list(map(int, children))


def startup_that_hangs_on_a_copy(folder, extra=""):
    """An environment in which the run copies the data, says so, swallows one interruption and then queries for ever."""
    (folder / "tmp").mkdir()
    code = """
import os, signal, time
DEAF = False
from reportgen.data.engines.duckdb_engine import DuckDBEngine
start = DuckDBEngine.__init__
def hang(self, *args, **options):
    start(self, *args, **options)
    self.scratch().write_text("private")
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM] if DEAF else [])
    try:
        os.write(1, b"copied\\n")
        time.sleep(60)
    except KeyboardInterrupt:
        pass
    while True:
        self.rows("select sum(hash(range)) from range(10000000)")
DuckDBEngine.__init__ = hang
"""
    return with_startup(folder, code + extra) | {"TMPDIR": str(folder / "tmp")}


def left_in(folder):
    """Compiled templates are meant to stay."""
    return [path.name for path in folder.iterdir() if "jinja2" not in path.name]


def is_library_probe(path):
    """ctypes makes an empty file each time it looks for a library, and a signal can come before it is removed."""
    return path.name.startswith("tmp") and path.is_file() and path.stat().st_size == 0


def test_forking_not_forking_and_the_api_write_the_same_bytes_and_leave_no_temporary_files(tmp_path):
    config, formats = project(tmp_path, volume={"cases": 5000}), "html,pdf,json,eml"
    reportgen.evaluate(config).write(tmp_path / "api", formats)
    assert gc.isenabled()
    (scratch := tmp_path / "tmp").mkdir()
    for name, code in (("forking", ""), ("not_forking", NO_FORK)):
        environment = with_startup(tmp_path, code) | {"TMPDIR": str(scratch), "MPLBACKEND": "inline"}
        assert run("build", config, "--out", tmp_path / name, "--format", formats, env=environment).returncode == 0
        assert files_in(tmp_path / name) == files_in(tmp_path / "api")
        assert left_in(scratch) == []


def test_a_child_is_an_executor_whose_jobs_and_replies_may_be_larger_than_a_pipe():
    script = """
from concurrent.futures import wait
from reportgen.cli.processes import ChildExecutor

with ChildExecutor(int) as child:
    futures = [child.submit(bytes, bytes(size * 1_000_000)) for size in range(1, 5)]
    failure = child.submit(divmod, 1, 0)
    print(len(wait(futures).done), [len(future.result()) // 1_000_000 for future in reversed(futures)])
print("ZeroDivisionError" in str(failure.exception()))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60, check=True)
    assert (done.stdout, done.stderr) == ("4 [4, 3, 2, 1]\nTrue\n", "")


@pytest.mark.parametrize(
    ("send", "number", "extra", "status"),
    [
        (os.kill, signal.SIGTERM, "", 143),
        (os.killpg, signal.SIGTERM, "", 143),
        (os.kill, signal.SIGKILL, "DEAF = True", -9),
        (os.kill, signal.SIGTERM, NO_FORK, 143),
    ],
    ids=["parent", "group", "parent killed while a child is deaf", "not forking"],
)
def test_a_stopped_run_ends_its_children_and_removes_its_copies(tmp_path, send, number, extra, status):
    options = {"env": startup_that_hangs_on_a_copy(tmp_path, extra), "stdout": PIPE, "stderr": PIPE}
    with subprocess.Popen(
        command("build", project(tmp_path)), cwd=tmp_path, start_new_session=True, **options
    ) as build:
        assert build.stdout.readline() == b"copied\n"
        assert len(list((tmp_path / "tmp").glob("reportgen-scratch-*/*"))) >= 1
        send(build.pid, number)
        # The children share these pipes, so they end only when the children do.
        assert build.communicate(timeout=60) == (b"", b"")
    left = [name for name in left_in(tmp_path / "tmp") if not is_library_probe(tmp_path / "tmp" / name)]
    assert (build.returncode, left) == (status, [])


def test_the_next_run_clears_what_a_kill_left_but_not_what_is_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    in_use = ScratchFolder()
    script = """
import os
from reportgen.scratch import ScratchFolder
folder = ScratchFolder()
(folder.path / "copy").write_text("private")
os.kill(os.getpid(), 9)
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path)}, check=False)
    assert len(list(tmp_path.glob("*/copy"))) == 1
    evaluate(scored(200))
    assert sorted(left_in(tmp_path)) == [in_use.path.name, f"{in_use.path.name}.lock"]
    in_use.cleanup()
    assert left_in(tmp_path) == []


@pytest.mark.parametrize("victim", [0, 1], ids=["painter", "computer"])
def test_a_killed_child_gives_an_error_and_no_document(tmp_path, victim):
    with subprocess.Popen(
        command("build", project(tmp_path)), cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as build:
        os.kill(children_of(build, victim + 1)[victim], signal.SIGKILL)
        said = build.stderr.read()
    assert build.returncode == 4
    assert "stopped by the system" in said and "Traceback" not in said
    assert not list(tmp_path.glob("reports/*/report.*"))


def test_ctrl_c_while_a_chart_goes_into_the_pdf_writes_nothing(tmp_path):
    interrupt = "import signal, weasyprint.svg as s\ns.TAGS['path'] = lambda *_: signal.raise_signal(signal.SIGINT)\n"
    handled = "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    done = run("build", project(tmp_path), "--out", tmp_path / "out", env=with_startup(tmp_path, interrupt + handled))
    assert done.returncode == 130
    assert not (tmp_path / "out").exists()


def test_a_chart_that_cannot_be_drawn_gives_an_error_and_no_pdf(monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setitem(library().svg.TAGS, "path", fail)
    with pytest.raises(reportgen.OutputError, match=r"a picture could not be drawn \(MemoryError"):
        evaluate(scored(300), style={"sections": ["ranking"]}).to_bytes("pdf")
