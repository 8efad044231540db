"""What an auditor needs to make the report again."""

import hashlib
import re
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

import yaml

from reportgen.config.portfolio import AnyConfig
from reportgen.config.root import Key, Origin
from reportgen.config.sources import is_object_address
from reportgen.core import clock
from reportgen.core.cases import Input
from reportgen.evaluation.software import software_versions
from reportgen.results.record import Record

WITHHELD = "(withheld)"
_ADDRESS_KEYS = {"url", "spark"}
_SOURCE_KEYS = {*_ADDRESS_KEYS, "query", "password_env"}


class _TextDumper(yaml.SafeDumper):
    """A config's values are all read as text, so 0.3 needs no quotes."""

    yaml_implicit_resolvers = {}  # noqa: RUF012


def record_of(config: AnyConfig) -> Record:
    origin = config.origin
    public = _public(origin.values)
    typed = origin.content.decode("utf-8", "replace")
    verbatim = bool(typed) and not origin.extended and public == origin.values and not re.search("[#\ufffd]", typed)
    return Record(
        config_name=origin.path.name if origin.path else None,
        config_sha256=config_digest(origin),
        config=typed if verbatim else _as_yaml(public),
        config_is_verbatim=verbatim,
        versions=dict(software_versions()),
        settings_sha256=_settings_digest(origin),
        extends=extended_files(origin),
    )


def extended_files(origin: Origin) -> list[Input]:
    """Each by its path as the file before it gives it."""
    names = [_public(child.values["extends"]) for child in (origin, *origin.extended)[:-1]]
    return [
        Input(name, config_digest(parent), len(parent.content))
        for name, parent in zip(names, origin.extended, strict=True)
    ]


def config_digest(origin: Origin) -> str:
    """The SHA-256 of the config's file, or of its settings if it has no file."""
    return hashlib.sha256(origin.content).hexdigest() if origin.content or origin.path else _settings_digest(origin)


def has_same_settings(record: Record, origin: Origin) -> bool:
    """Whether the config still asks for the recorded report. Its comments and mail settings may have changed."""
    if record.settings_sha256:
        return record.settings_sha256 == _settings_digest(origin)
    if record.config_sha256 == config_digest(origin):
        return True
    recorded = yaml.load(record.config, yaml.BaseLoader)
    before, now = (_public(_without_email(values), _ADDRESS_KEYS) for values in (recorded, origin.values))
    return bool(before == now)


def _settings_digest(origin: Origin) -> str:
    return hashlib.sha256(_as_yaml(_without_frames(_without_email(origin.values))).encode()).hexdigest()


def _as_yaml(values: Any) -> str:
    return yaml.dump(values, Dumper=_TextDumper, sort_keys=False, allow_unicode=True)


def _without_email(values: dict[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in sorted(values) if name != "email"}


def _without_frames(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_frames(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_frames(item) for item in value]
    return value if isinstance(value, str) else "(a data frame)"


def _public(values: Any, private_source_keys: set[str] = _SOURCE_KEYS) -> Any:
    """Without mail settings, addresses, queries, the values of `where`, frames and the folders of absolute paths."""

    def cleaned(value: Any, key: Key) -> Any:
        within_dataset = key[2:] if key[:1] == ("datasets",) else ()
        if key == ("email",) or private_source_keys.intersection(within_dataset[:1]) or "where" in within_dataset[:-1]:
            return WITHHELD
        if isinstance(value, dict):
            return {name: cleaned(item, (*key, name)) for name, item in value.items()}
        if isinstance(value, list):
            return [cleaned(item, (*key, position)) for position, item in enumerate(value)]
        return f".../{PureWindowsPath(value).name}" if _names_private_folders(value) else value

    return cleaned(_without_frames(values), ())


def _names_private_folders(text: str) -> bool:
    is_absolute = PurePosixPath(text).is_absolute() or PureWindowsPath(text).is_absolute()
    return is_absolute or is_object_address(text) or re.match(r"(\.\./)+(home|Users|root)/", text) is not None


def report_date(config: AnyConfig) -> str:
    return config.date or clock.today().isoformat()
