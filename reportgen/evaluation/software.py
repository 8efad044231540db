"""The versions of the software that shapes a report's figures and documents."""

import ctypes
import os
import platform
from contextlib import suppress
from functools import cache
from pathlib import Path

from reportgen.version import VERSION

LIBRARIES = [
    *("duckdb", "numpy", "scipy", "matplotlib", "jinja2", "babel", "pillow"),
    *("weasyprint", "pydyf", "fonttools", "python-docx", "xlsxwriter"),
]
_FILE_NAMES = {"Windows": "lib{}-0.dll", "Darwin": "lib{}.0.dylib"}


@cache
def software_versions() -> dict[str, str]:
    """The operating system stands for its fonts, which a PDF uses for characters that ours lack."""
    from importlib.metadata import version

    system = " ".join(filter(None, [platform.system(), platform.machine(), *platform.libc_ver()]))
    libraries = {name: version(name) for name in LIBRARIES} | _typesetting_versions()
    return {"reportgen": VERSION, "python": platform.python_version(), **libraries, "system": system}


def _typesetting_versions() -> dict[str, str]:
    """From the libraries' own functions, since WeasyPrint is slow to import and has none that gives them."""
    versions = {}
    for name, stem, function in (
        ("pango", "pango-1.0", "pango_version_string"),
        ("harfbuzz", "harfbuzz", "hb_version_string"),
    ):
        if library := _shared_library(stem):
            versions[name] = ctypes.CFUNCTYPE(ctypes.c_char_p)((function, library))().decode()
    # Without it, another library cuts the fonts down, to other bytes.
    if "harfbuzz" in versions and not _shared_library("harfbuzz-subset"):
        versions["harfbuzz"] += " without subset"
    return versions


def _shared_library(stem: str) -> ctypes.CDLL | None:
    """Looked for where WeasyPrint looks. None if it is not installed."""
    name = _FILE_NAMES.get(platform.system(), "lib{}.so.0").format(stem)
    paths = [name]
    if platform.system() == "Windows":
        folders = os.environ.get("WEASYPRINT_DLL_DIRECTORIES", r"C:\msys64\ucrt64\bin").split(";")
        # MSYS2 and conda-forge name their files differently.
        names = (name, f"{stem}-0.dll", f"{stem}.dll")
        paths = [str(Path(folder, file_name)) for folder in folders for file_name in names]
    for path in paths:
        with suppress(OSError):
            return ctypes.CDLL(path)
    return None
