"""What `verify` found, and its checks of a report's documents."""

from dataclasses import dataclass, field
from pathlib import Path

from reportgen.config.email import Email
from reportgen.core.errors import OutputError
from reportgen.evaluation.software import software_versions
from reportgen.outputs.documents import FORMATS, Documents
from reportgen.store.folder import pdf_as_written
from reportgen.store.manifest import Manifest, Stamp, format_of, is_editable, software_digest
from reportgen.store.results import RESULTS_FILE, StoredResults
from reportgen.store.signatures import Signature, first_revision, inspect_pdf, is_signed, signed_pdfs

_OTHER_SOFTWARE = "other software made it, so it cannot be drawn again the same"


@dataclass(frozen=True)
class Verification:
    """Each entry is a whole sentence, but for the signatures."""

    differences: list[str] = field(default_factory=list)
    """Each input, figure and document that does not match. Empty if all that was checked does."""
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    signatures: list[tuple[str, Signature]] = field(default_factory=list)
    """Each with the name of its file."""
    edited: list[str] = field(default_factory=list)
    """The files that may be edited, and have been."""

    def add_inspection(self, name: str, pdf: bytes, original: bytes) -> None:
        inspection = inspect_pdf(pdf, original)
        self.differences.extend(f"The document {name} {fault}." for fault in inspection.faults)
        self.not_checked.extend(f"{name} {gap}." for gap in inspection.not_checked)
        self.signatures.extend((name, signature) for signature in inspection.signatures)
        if inspection.signatures:
            self.not_checked.append(f"Whether to trust the certificates in {name}: your PDF reader can say.")
        elif not inspection.faults and pdf != original and not is_signed(pdf):
            self.not_checked.append(f"{name} has been filled in or saved again, but nobody has signed it.")


def check_stamps(folder: Path, manifest: Manifest, documents: Documents, verification: Verification) -> None:
    """Whether each document is still what the manifest says was written."""
    report = manifest.files[RESULTS_FILE].report
    for name, stamp in manifest.files.items():
        if stamp.report != report:
            verification.differences.append(f"The document {name} is from another build than the figures.")
        elif not (folder / name).is_file():
            verification.differences.append(f"The document {name} is missing.")
        elif not stamp.matches(content := (folder / name).read_bytes()):
            _check_changed(name, content, stamp, documents, verification)
    for file_format in FORMATS.values():
        if file_format.file not in manifest.files and (folder / file_format.file).is_file():
            verification.differences.append(f"The document {file_format.file} is from another build than the figures.")
    for path in signed_pdfs(folder):
        if path.name not in manifest.files:
            _check_signed_copy(path, manifest, documents, verification)


def _check_changed(name: str, content: bytes, stamp: Stamp, documents: Documents, verification: Verification) -> None:
    if is_editable(name):
        verification.edited.append(name)
        verification.not_checked.append(f"{name} has been edited since it was written. The PDF is the record.")
    elif name.endswith(".pdf") and (original := pdf_as_written(content, stamp, documents)):
        verification.add_inspection(name, content, original)
    else:
        verification.differences.append(f"The document {name} has been changed since it was written.")


def _check_signed_copy(path: Path, manifest: Manifest, documents: Documents, verification: Verification) -> None:
    content = path.read_bytes()
    for name in sorted(name for name in manifest.files if name.endswith(".pdf")):
        if original := pdf_as_written(content, manifest.files[name], documents):
            verification.add_inspection(path.name, content, original)
            return
    verification.differences.append(f"The signed document {path.name} is not a copy of this report’s PDF.")


def check_drawings(
    stored: StoredResults, manifest: Manifest, email: Email | None, strictly: bool, verification: Verification
) -> None:
    """Draws each document again from the figures. `strictly` makes no allowance for other software."""
    documents, matching = stored.documents(email), []
    formats = dict.fromkeys(format_of(name) for name in manifest.files if name != RESULTS_FILE)
    for name in filter(None, formats):
        if (file := FORMATS[name].file) in verification.edited:
            continue
        stamps = {path: stamp for path, stamp in manifest.files.items() if format_of(path) == name}
        same_software = has_same_software(stored) or all(
            stamp.software == software_digest() for stamp in stamps.values()
        )
        if stored.has_older_methods and not same_software:
            verification.not_checked.append(f"Whether {file} shows these figures: {_OTHER_SOFTWARE}.")
            continue
        try:
            drawn = documents.files(name)
        except OutputError as error:
            verification.not_checked.append(f"Whether {file} shows these figures. {error}")
            continue
        if name == "eml" and not _match(drawn, stamps):
            # `render` has no config, so its message has no addresses.
            drawn = stored.documents().files(name)
        if _match(drawn, stamps):
            matching.append(file)
        elif same_software or strictly:
            verification.differences.append(f"The document {file} is not what these figures give with this software.")
        else:
            verification.not_checked.append(f"Whether {file} shows these figures: {_OTHER_SOFTWARE}.")
    if matching:
        verification.checked.append(f"Drawn again from the figures, with the same result: {', '.join(matching)}.")


def _match(drawn: dict[str, bytes], stamps: dict[str, Stamp]) -> bool:
    return drawn.keys() == stamps.keys() and all(stamps[path].matches(content) for path, content in drawn.items())


def check_lone_pdf(name: str, pdf: bytes, stored: StoredResults, strictly: bool, verification: Verification) -> None:
    """With no manifest, the PDF is compared with one that is drawn from the results attached to it."""
    verification.add_inspection(name, pdf, first_revision(pdf))
    try:
        drawn = None if stored.has_older_methods else stored.documents().get("pdf")
    except OutputError as error:
        verification.not_checked.append(f"Whether the pages show the attached figures. {error}")
        return
    if drawn and (drawn == first_revision(pdf) or not inspect_pdf(first_revision(pdf), drawn).faults):
        verification.checked.append("The pages were drawn again from the attached figures, with the same result.")
    elif drawn and (has_same_software(stored) or strictly):
        verification.differences.append(
            f"The document {name} is not what its attached figures give with this software."
        )
    else:
        verification.not_checked.append(f"Whether the pages show the attached figures: {_OTHER_SOFTWARE}.")


def has_same_software(stored: StoredResults) -> bool:
    return not stored.has_older_methods and stored.results.record.versions == software_versions()
