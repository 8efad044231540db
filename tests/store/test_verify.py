import hashlib
import json
import sqlite3
from contextlib import closing

import pytest

import reportgen
from reportgen.evaluation.software import software_versions
from reportgen.outputs import renderer
from reportgen.outputs.renderer import archival
from tests.store.steps import BRIEF, build, edit, monitor, verify
from tests.support import monthly, project, scored


def restamp(folder, name, **changes):
    manifest, content = json.loads((folder / "manifest.json").read_text()), (folder / name).read_bytes()
    manifest["files"][name] |= {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content), **changes}
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda data: data["models"]["m"]["segments"]["id"].pop("south"), "segments.id.south is missing"),
        (lambda data: data.update(rows=201), "datasets.inputs.rows is 201 in the report, but is now 200"),
        (lambda data: data["account"]["inputs"][0].update(bytes=1), "inputs[0].bytes is 1 in the report"),
    ],
)
def test_edited_results_fail_even_when_they_are_drawn_again(tmp_path, change, said):
    frame = scored(200).assign(id=["north", "south"] * 100)
    build(project(tmp_path, frame, datasets={"inputs": {"path": "scores.csv"}}, segments=["id"], **BRIEF))
    path = tmp_path / "out" / "results.json"
    results = json.loads(path.read_text())
    change(results["datasets"]["inputs"])
    path.write_text(json.dumps(results))
    reportgen.load(path).write(tmp_path / "out", "json")
    (difference,) = verify(tmp_path / "out").differences
    assert said in difference


@pytest.mark.parametrize("changes", [{}, {"software": "another"}])
def test_a_document_that_is_edited_along_with_the_manifest_fails(config, changes):
    build(config, "md,json")
    out = config.parent / "out"
    assert (verify(out).differences, verify(out).not_checked) == ([], [])
    edit(out / "report.md", "Model evaluation", "Approved")
    restamp(out, "report.md", **changes)
    assert verify(out).differences == ["The document report.md is not what these figures give with this software."]


def test_monitoring_says_what_it_took_from_the_history(tmp_path):
    period = monitor(project(tmp_path, monthly(3, 200), date="2025-04-02", columns={"date": "day"}, **BRIEF))[1]
    verification = verify(period)
    assert verification.differences == [] and "baseline, once frozen, is taken from" in verification.not_checked[0]
    assert "Every figure" not in " ".join(verification.checked)


def test_comments_queries_and_where_values_are_not_recorded(tmp_path):
    with closing(sqlite3.connect(tmp_path / "scores.db")) as database:
        scored(200).assign(customer="C-1", person=[f"P-{row}" for row in range(200)]).to_sql(
            "scores", database, index=False
        )
    dataset = {
        "url": f"sqlite:///{tmp_path}/scores.db",
        "query": "select * from scores where customer <> 'C-4711'",
        "where": {"person": [f"P-{row}" for row in range(70, 90)]},
    }
    config = project(tmp_path, datasets={"test": dataset}, **BRIEF)
    edit(config, "date:", "# API key: k-12345\ndate:")
    build(config)
    results = (tmp_path / "out" / "results.json").read_text()
    assert [secret for secret in ("k-12345", "C-4711", "P-77", str(tmp_path)) if secret in results] == []
    assert "cutoff: 0.3" in results


def test_a_where_value_that_names_a_sample_is_recorded(tmp_path):
    datasets = {"test": {"path": "scores.csv", "where": {"sample": "oot"}}}
    report = reportgen.evaluate(project(tmp_path, scored(200).assign(sample=["dev", "oot"] * 100), datasets=datasets))
    assert report.evaluation.judged.account.where == {"sample": ["oot"]}


def test_a_folder_that_has_moved_says_how_to_find_its_config(config, tmp_path):
    build(config)
    moved = (config.parent / "out").rename(tmp_path / "archive")
    assert "name it with --config" in verify(moved).differences[0]
    assert verify(moved, config).differences == []


def test_a_monitoring_folder_points_to_its_latest_period(tmp_path):
    cases = scored(200).assign(day=["2025-12-15", "2026-01-15"] * 100)
    monitor(project(tmp_path, cases, columns={"date": "day"}, **BRIEF))
    with pytest.raises(reportgen.InputError, match=r"such as .*2026-01"):
        verify(tmp_path / "out")


def test_a_pdf_that_another_pango_drew_is_not_called_different(config, monkeypatch):
    def with_other_bytes(document, identifier, finish):
        document.metadata.generator = "another build"
        return archival(document, identifier, finish)

    with monkeypatch.context() as patch:
        patch.setitem(software_versions(), "pango", "1.44.0")
        patch.setattr(renderer, "archival", with_other_bytes)
        build(config, "pdf,json")
    verification = verify(config.parent / "out")
    assert verification.differences == []
    assert "Whether report.pdf shows these figures: other software made it" in " ".join(verification.not_checked)


def test_the_recorded_pango_and_harfbuzz_are_those_that_weasyprint_has_loaded():
    renderer.library()
    from weasyprint.text.ffi import harfbuzz, pango

    major, minor, patch = map(int, software_versions()["pango"].split("."))
    assert pango.pango_version() == major * 10_000 + minor * 100 + patch
    major, minor, patch = map(int, software_versions()["harfbuzz"].split()[0].split("."))
    assert harfbuzz.hb_version_atleast(major, minor, patch) and not harfbuzz.hb_version_atleast(major, minor, patch + 1)
