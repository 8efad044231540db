"""Whether a report's folder, or its PDF alone, still matches its inputs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.conclusions.ranked import concluded
from reportgen.config import Config, load_config
from reportgen.config.portfolio import AnyConfig
from reportgen.core.errors import InputError, Problem, quoted
from reportgen.core.progress import Progress
from reportgen.evaluation.pipeline import evaluate
from reportgen.evaluation.record import config_digest, record_of
from reportgen.evaluation.software import software_versions
from reportgen.portfolio.checking import check_pack
from reportgen.results import history
from reportgen.results.evaluation import Evaluation
from reportgen.results.portfolio import Pack
from reportgen.results.serialization import load, read_stored
from reportgen.store import figures, ownership
from reportgen.store.latest import current_hashes
from reportgen.store.manifest import MANIFEST, MANIFEST_FORMAT, Manifest, input_hashes
from reportgen.store.results import RESULTS_FILE, StoredResults, parse_results, read_any_results
from reportgen.store.verification import Verification, check_drawings, check_lone_pdf, check_stamps
from reportgen.store.version_1 import CHANGED_METHODS

MOST_FILES = 20
MOST_FIGURES = 10


def verify(target: Path, config_path: Path | None, redraw: bool, progress: Progress) -> Verification:
    """`redraw` counts a document that cannot be drawn again the same as a difference, whatever software made it."""
    if target.is_file():
        return _verify_pdf(target, config_path, redraw, progress)
    manifest = load(target / MANIFEST, Manifest, MANIFEST_FORMAT) if (target / MANIFEST).is_file() else Manifest()
    if not manifest.files and (periods := ownership.period_folders(target)):
        text = f"it holds a report for each period. Give one period’s folder, such as {periods[-1]}."
        raise InputError(Problem(str(target), "", text))
    if RESULTS_FILE not in manifest.files:
        text = f"it has no {MANIFEST} that lists {RESULTS_FILE}. Give a PDF, or a folder built with json as a format."
        raise InputError(Problem(str(target), "", text))
    is_live_config = config_path is None
    config_path = config_path or ownership.config_of(target, manifest)
    if config_path is None:
        text = "its report was not built from a config file. Name one with --config, or verify its PDF alone."
        raise InputError(Problem(str(target), "", text))
    verification = Verification()
    try:
        stored = read_any_results(target / RESULTS_FILE)
    except InputError as error:
        return Verification([f"The figures cannot be read. {error}"])
    check_stamps(target, manifest, stored.documents(), verification)
    if not verification.differences:
        verification.checked.append(f"Each document was compared with its SHA-256 in {MANIFEST}.")
    config: AnyConfig | None
    if isinstance(stored.results, Pack):
        _check_id(stored, verification)
        config = check_pack(stored.results, config_path, target, verification)
    else:
        config = _check_against_inputs(stored, config_path, target, progress, verification, is_live_config)
    if config and not verification.differences:
        progress("Drawing")
        check_drawings(stored, manifest, config.email, redraw, verification)
    else:
        verification.not_checked.append("Whether the documents show the figures, since something else differs.")
    return verification


def _verify_pdf(path: Path, config_path: Path | None, redraw: bool, progress: Progress) -> Verification:
    from reportgen.store.pdf_content import attachment

    pdf = read_stored(path)
    results = attachment(pdf, RESULTS_FILE)
    if results is None:
        text = f"it is not a PDF with {RESULTS_FILE} attached. Give a report’s folder, or its report.pdf."
        raise InputError(Problem(str(path), "", text))
    stored, verification = parse_results(results, f"{RESULTS_FILE} in {path}"), Verification()
    if isinstance(stored.results, Pack):
        _check_id(stored, verification)
        verification.not_checked.append("The models’ reports. To read them again, verify the pack’s folder.")
    elif config_path:
        _check_against_inputs(stored, config_path, path.parent, progress, verification)
    else:
        _check_id(stored, verification)
        verification.not_checked.append("The figures themselves. To compute them again from the data, give --config.")
    progress("Drawing")
    check_lone_pdf(path.name, pdf, stored, redraw, verification)
    return verification


def _check_id(stored: StoredResults, verification: Verification) -> None:
    if stored.is_edited:
        verification.differences.append(f"The content of {RESULTS_FILE} no longer gives its report id.")
    else:
        verification.checked.append(f"The content of {RESULTS_FILE} gives the report id {stored.results.id}.")


def _check_against_inputs(
    stored: StoredResults,
    config_path: Path,
    folder: Path,
    progress: Progress,
    verification: Verification,
    is_live_config: bool = False,
) -> Config | None:
    """Gives the config, if it can be read. A live config that has been edited gives way to a period's own copy."""
    _check_id(stored, verification)
    config = issued = None
    try:
        config = load_config(config_path)
        issued = _as_issued(stored.evaluation, config, verification) if is_live_config else None
        config = issued or config
        fresh = _computed_again(config, stored.evaluation, folder, progress)
    except InputError as error:
        if config and stored.has_older_methods and _has_same_inputs(stored.evaluation, config):
            verification.checked.append("The config and the data files are unchanged.")
            verification.not_checked.append(f"The figures: the method changed, and now refuses these inputs. {error}")
        elif is_live_config and not config_path.exists():
            text = f"The config is no longer at {config_path}. If it or this folder has moved, name it with --config."
            verification.differences.insert(0, text)
        else:
            verification.differences.insert(0, f"The inputs can no longer be read. {error}")
        return config

    changed_inputs = [*([] if issued else _changed_config(stored, config)), *_changed_inputs(stored, fresh)]
    verification.differences[:0] = changed_inputs
    if not changed_inputs:
        files = [name for name, file_hash in _all_inputs(stored.evaluation).items() if file_hash]
        names = files if issued else [config_path.name, *files]
        more = f" and {len(names) - MOST_FILES:,} more" if len(names) > MOST_FILES else ""
        verification.checked.append(f"These inputs are unchanged: {', '.join(names[:MOST_FILES])}{more}.")
    unlike = list(figures.differences(stored, _as_when_issued(fresh, stored.evaluation)))
    verification.differences.extend(_worded(difference) for difference in unlike[:MOST_FIGURES])
    if len(unlike) > MOST_FIGURES:
        verification.differences.append(f"{len(unlike) - MOST_FIGURES:,} more figures differ.")
    made_with = stored.evaluation.record.versions.get("reportgen")
    if unlike and made_with != software_versions()["reportgen"]:
        verification.differences.append(f"The report was made by reportgen {made_with}, which may explain this.")
    gaps = list(_figures_not_checked(stored, fresh))
    verification.not_checked.extend(gaps)
    if not unlike:
        which = "The other figures were" if gaps else "Every figure was"
        verification.checked.append(f"{which} computed again from the data, with the same result.")
    return config


def _as_issued(stored: Evaluation, live: Config, verification: Verification) -> Config | None:
    if not stored.monitoring or stored.record.config_sha256 == config_digest(live.origin):
        return None
    from reportgen.monitoring.as_issued import config_as_issued

    if config := config_as_issued(stored.record, live):
        verification.not_checked.append(
            f"The config, which has been edited since. The report’s own copy of it in {RESULTS_FILE} was used. "
            "To check that too, give the config of the time with --config."
        )
    return config


def _computed_again(config: Config, stored: Evaluation, folder: Path, progress: Progress) -> Evaluation:
    config = config.model_copy(update={"date": config.date or stored.date})
    if not stored.monitoring:
        return evaluate(config, progress)
    from reportgen.monitoring.pipeline import evaluate_period

    home = next((parent for parent in folder.resolve().parents[:3] if (parent / history.FILE).is_file()), folder)
    kept = history.read(home, stored.monitoring.unit)
    return evaluate_period(config, kept, stored.monitoring.period, progress, afresh=True)[0]


def _as_when_issued(fresh: Evaluation, stored: Evaluation) -> Evaluation:
    """A history moves on after a report is issued: files come and go, and periods are restated."""
    if not (fresh.monitoring and stored.monitoring and fresh.main == stored.main):
        return fresh
    periods = dict(fresh.periods)
    for name in periods.keys() & stored.periods.keys():
        issued = stored.periods[name]
        periods[name] = replace(
            periods[name], restated=issued.restated, restated_from=issued.restated_from, restated_in=issued.restated_in
        )
    datasets = fresh.datasets | {fresh.main: replace(fresh.judged, account=stored.judged.account)}
    monitoring = replace(fresh.monitoring, not_read_again=stored.monitoring.not_read_again)
    return concluded(replace(fresh, periods=periods, datasets=datasets, monitoring=monitoring))


def _figures_not_checked(stored: StoredResults, fresh: Evaluation) -> Iterator[str]:
    if stored.has_older_methods:
        yield (
            f"The method changed after this report was made, for {CHANGED_METHODS}. "
            "Those were not compared. To check them too, use the reportgen that made it."
        )
    if fresh.monitoring:
        yield f"The baseline, once frozen, is taken from {history.FILE} and not computed again."
        if periods := fresh.monitoring.not_read_again:
            yield f"The figures of {', '.join(periods)} are taken from {history.FILE}, since their data is gone."
        yield "Which periods were restated, and the count of rows read, since both move on after a report is issued."


def _has_same_inputs(stored: Evaluation, config: Config) -> bool:
    same_config = stored.record.config_sha256 == config_digest(config.origin)
    return same_config and input_hashes(stored) == current_hashes(config)


def _changed_config(stored: StoredResults, config: Config) -> Iterator[str]:
    record, current = stored.evaluation.record, record_of(config)
    same_settings = (record.config, record.settings_sha256) == (current.config, current.settings_sha256)
    if record.config_sha256 != current.config_sha256:
        yield _changed(f"The config {record.config_name or ''}".strip(), record.config_sha256, current.config_sha256)
    elif not (stored.has_older_methods or record.extends != current.extends or same_settings):
        yield f"The settings in {RESULTS_FILE} are not those of the config and the files that it extends."


def _changed_inputs(stored: StoredResults, fresh: Evaluation) -> Iterator[str]:
    before, now = _all_inputs(stored.evaluation), _all_inputs(fresh)
    for name in before | now:
        if name not in now:
            yield f"The input {name} is no longer there."
        elif name not in before:
            # Later periods bring new files. If they touch this report's periods, its figures will show it.
            if not fresh.monitoring:
                yield f"The input {name} is new."
        elif before[name] != now[name]:
            yield _changed(f"The input {name}", before[name], now[name])


def _all_inputs(evaluation: Evaluation) -> dict[str, str | None]:
    """The extended files, the data, the chapters with their images, the Word template and the previous results."""
    others = (*evaluation.record.extends, *evaluation.authored.inputs)
    return input_hashes(evaluation) | {source.name: source.sha256 for source in others}


def _changed(label: str, before: str | None, now: str | None) -> str:
    return f"{label} has changed: its SHA-256 began {before!s:.12}, and now begins {now!s:.12}."


def _worded(difference: figures.Difference) -> str:
    place, stored, fresh = difference.place, difference.stored, difference.fresh
    if stored is figures.ABSENT:
        return f"The entry {place} is missing from the report."
    if fresh is figures.ABSENT:
        return f"The entry {place} is in the report, but the inputs do not give it."
    if _is_number(stored) and _is_number(fresh):
        return f"The figure {place} is {stored:.10g} in the report, but is now {fresh:.10g}."
    if isinstance(stored, list) and isinstance(fresh, list):
        return f"The list {place} has {len(stored):,} entries in the report, but now has {len(fresh):,}."
    return f"The entry {place} is {quoted(stored, 40)} in the report, but is now {quoted(fresh, 40)}."


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
