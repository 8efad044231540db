"""The sandbox in which templates run, ours and the user's alike."""

import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from jinja2 import (
    BaseLoader,
    BytecodeCache,
    ChoiceLoader,
    FileSystemBytecodeCache,
    FunctionLoader,
    PackageLoader,
    StrictUndefined,
    Template,
    TemplateError,
    TemplateSyntaxError,
    pass_context,
)
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen.core.errors import InputError, Problem, suggest
from reportgen.document.filters import TESTS, all_filters
from reportgen.formats import Formats
from reportgen.results.authored import ResolvedStyle
from reportgen.version import VERSION

_REPLACED = {
    "parts/answers.html.j2": "the files in wording/",
    "parts/cautions.html.j2": "the files in wording/",
    "monitoring/answers.html.j2": "the files in wording/",
}
_MACRO = re.compile(r"{% macro (\w+)\(")


def environment(look: ResolvedStyle, formats: Formats, values: dict[str, Any]) -> ImmutableSandboxedEnvironment:
    """`values` are known to every template. A user's template can reach the one it replaces as "builtin/NAME"."""
    ours = PackageLoader("reportgen_templates", ".")

    known = ours.list_templates() if look.templates else []

    def theirs(name: str) -> tuple[str, str, None] | None:
        if name in look.templates:
            inherited = _inherited_macros(name, ours.get_source(sandbox, name)[0]) if name in known else ""
            return inherited + look.templates[name], _shown_name(look, name), None
        if name.startswith("builtin/"):
            source, path, _ = ours.get_source(sandbox, name.removeprefix("builtin/"))
            return source, path, None
        return None

    sandbox = _sandbox(
        ChoiceLoader([FunctionLoader(theirs), ours]), _cache({_shown_name(look, name) for name in look.templates})
    )
    sandbox.tests.update(TESTS)
    sandbox.filters.update({name: _at_run_time(function) for name, function in all_filters(formats).items()})
    sandbox.globals.update(values)
    if look.templates:
        _check(look, sandbox, known)
    return sandbox


def _inherited_macros(name: str, builtin: str) -> str:
    """A user's file of macros needs only those that it changes. This adds no line, so errors keep their numbers."""
    if not name.startswith(("parts/", "wording/", "email/content")) or not (macros := _MACRO.findall(builtin)):
        return ""
    assignments = "".join(f"{{% set {macro} = _builtin.{macro} %}}" for macro in macros)
    return f'{{% import "builtin/{name}" as _builtin %}}{assignments}'


def bare_template(name: str) -> Template:
    """One of ours that needs no report."""
    return _sandbox(PackageLoader("reportgen_templates", "."), None).get_template(name)


def _sandbox(loader: BaseLoader, cache: BytecodeCache | None) -> ImmutableSandboxedEnvironment:
    return ImmutableSandboxedEnvironment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=cache,
    )


def _cache(users_files: set[str]) -> "_Compiled | None":
    """None where there is no temporary folder that is safe to use."""
    with suppress(OSError, RuntimeError):
        return _Compiled(users_files)
    return None


class _Compiled(FileSystemBytecodeCache):
    """Our compiled templates, in the user's temporary folder. A full disk only makes the next run slower."""

    def __init__(self, users_files: set[str]) -> None:
        """The `users_files` may hold confidential text, and are never stored."""
        super().__init__(pattern=f"reportgen-{VERSION}-%s.cache")
        self._users_files = users_files

    def dump_bytecode(self, bucket: Any) -> None:
        if bucket.code.co_filename in self._users_files:
            return
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _at_run_time(function: Callable[..., Any]) -> Callable[..., Any]:
    """Stops Jinja from working a filter out while compiling, which would fix one locale into the cached code."""
    return pass_context(lambda _, *args, **options: function(*args, **options))


def _shown_name(look: ResolvedStyle, name: str) -> str:
    return f"{look.template_folder}/{name}"


def _check(look: ResolvedStyle, sandbox: ImmutableSandboxedEnvironment, known: list[str]) -> None:
    problems = []
    for name in look.templates:
        gone = [old for old in _REPLACED if old not in known and (old == name or old in look.templates[name])]
        if gone:
            text = f"{gone[0]} is no longer one of our templates. Its sentences are now in {_REPLACED[gone[0]]}."
            problems.append(Problem(_shown_name(look, name), "", f"{text} See docs/templates.md."))
        elif name not in known and not any(name in text for text in look.templates.values()):
            text = f"it replaces none of our templates, and none of yours uses it.{suggest(name, known)}"
            problems.append(Problem(_shown_name(look, name), "", text))
        try:
            sandbox.get_template(name)
        except TemplateSyntaxError as error:
            problems.append(Problem(_shown_name(look, name), f"line {error.lineno}", f"{error.message}"))
    if problems:
        raise InputError(*problems)


@contextmanager
def blaming_users_templates(look: ResolvedStyle) -> Iterator[None]:
    """Turns an error that a user's template caused into a message with its file and line."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        names = {_shown_name(look, name) for name in look.templates}
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in names]
        if frames:
            text = (
                f"{str(error).rstrip('.') or type(error).__name__}. See docs/templates.md for what a template is given."
            )
            raise InputError(Problem(frames[-1].filename, f"line {frames[-1].lineno}", text)) from None
        if names and isinstance(error, TemplateError):
            text = f"one of these templates lacks something that ours rely on: {error}"
            raise InputError(Problem(str(look.template_folder), "", text)) from None
        raise
