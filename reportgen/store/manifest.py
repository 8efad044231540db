"""manifest.json: whose folder this is, and what each file held when it was written."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.evaluation.software import software_versions
from reportgen.outputs.documents import FORMATS
from reportgen.results.evaluation import Evaluation
from reportgen.results.migrations import FileFormat
from reportgen.results.migrations.results import RESULTS
from reportgen.results.portfolio import Pack, Results
from reportgen.results.serialization import digest, load

MANIFEST = "manifest.json"
MANIFEST_FORMAT = FileFormat("a manifest")


@dataclass(frozen=True)
class Stamp:
    report: str
    sha256: str
    size: int
    software: str | None = None
    """A digest of the software that made the file. Only the same software is sure to give the same bytes."""

    @classmethod
    def of(cls, report: str, content: bytes) -> "Stamp":
        return cls(report, sha256(content), len(content), software_digest())

    def matches(self, content: bytes) -> bool:
        return sha256(content) == self.sha256


@dataclass(frozen=True)
class Subject:
    """What a report is about, by which its config is known again after a move."""

    config_sha256: str
    title: str
    model: list[str | None]
    """The reviewed model's name, its column and the outcome's column."""
    inputs: list[str]
    """The SHA-256 of each data file."""
    is_portfolio: bool = False

    @classmethod
    def of(cls, results: Results) -> "Subject":
        if isinstance(results, Pack):
            return cls(results.record.config_sha256, results.title, [], [], is_portfolio=True)
        model = [results.reviewed, results.models[results.reviewed].column, results.setup.outcome]
        inputs = [file_hash for file_hash in input_hashes(results).values() if file_hash]
        return cls(results.record.config_sha256, results.title, model, inputs)

    def continues(self, earlier: "Subject") -> bool:
        """The same config, or the same model with the same title or some of the same data."""
        if self.config_sha256 == earlier.config_sha256:
            return True
        shares_data = not set(self.inputs).isdisjoint(earlier.inputs)
        return self.model == earlier.model and (self.title == earlier.title or shares_data)


@dataclass(frozen=True)
class Manifest:
    format_version: int = MANIFEST_FORMAT.version
    config: str | None = None
    """The way from the folder to the config, if that is a file."""
    files: dict[str, Stamp] = field(default_factory=dict)
    """By path within the folder."""
    subject: Subject | None = None
    results_sha256: str | None = None
    """Identifies the build, even if json was not among its formats. The report id leaves out the date."""

    def __post_init__(self) -> None:
        # Listed files are removed by the next build, so a manifest must not be able to name any others.
        if not all(format_of(name) for name in self.files):
            raise ValueError("it lists a file that reportgen does not write")

    @property
    def build(self) -> str | None:
        results = self.files.get(FORMATS["json"].file)
        return self.results_sha256 or (results.sha256 if results else None)


def read_manifest(folder: Path) -> Manifest:
    """An empty one if there is none that can be read."""
    try:
        return load(folder / MANIFEST, Manifest, MANIFEST_FORMAT)
    except InputError:
        return Manifest()


def format_of(name: str) -> str | None:
    """The format that writes this path within a report's folder."""
    top, *within = re.split(r"[/\\]", name)
    for key, file_format in FORMATS.items():
        if top == file_format.file and bool(within) == file_format.is_folder and ".." not in within:
            return key
    return None


def is_editable(name: str) -> bool:
    """Whether people are meant to go on writing in this document."""
    return format_of(name) == "docx"


def input_hashes(evaluation: Evaluation) -> dict[str, str | None]:
    """By name, the SHA-256 of each input. A table or a data frame has none."""
    accounts = [dataset.account for dataset in evaluation.datasets.values() if dataset.account]
    return hashes_by_name((source.name, source.sha256) for account in accounts for source in account.inputs)


def hashes_by_name(files: Iterable[tuple[str, str | None]]) -> dict[str, str | None]:
    """Files in different buckets or folders can be shown by one name, which then gets a hash of all their hashes."""
    hashes: dict[str, set[str]] = {}
    for name, file_hash in files:
        hashes.setdefault(name, set()).update([file_hash] if file_hash else [])
    return {
        name: sha256(" ".join(sorted(alike)).encode()) if len(alike) > 1 else min(alike, default=None)
        for name, alike in hashes.items()
    }


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def software_digest() -> str:
    return digest([software_versions(), RESULTS.version])[:12]
