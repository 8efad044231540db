"""With no id, a file that holds its cases again is caught, and honest data that looks like one is not."""

import numpy as np
import pandas as pd
import pytest

from reportgen.data.validation import copies, doubling, mixtures
from tests.support import scored


def rows(size=300, digits=6, seed=0):
    frame = scored(size, seed)
    return pd.DataFrame({"y": frame.y, "s": frame.p.round(digits)})


def text(*frames, index=False):
    return pd.concat(frames, ignore_index=True).to_csv(index=index)


def shuffled(*frames):
    return pd.concat(frames).sample(frac=1, random_state=0)


@pytest.fixture(params=["small", "large"])
def any_size(request, monkeypatch):
    """A large file is sampled, and is read again only for a reason."""
    if request.param == "large":
        monkeypatch.setattr(doubling, "_ROWS_SAMPLED", 50)
        monkeypatch.setattr(copies, "MAX_ROWS_READ_AGAIN", 0)
        monkeypatch.setattr(mixtures, "_CELLS_CHEAP_TO_SCAN", 0)


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize(("digits", "times", "said"), [(0, 2, "twice"), (1, 3, "3 times"), (6, 2, "twice")])
def test_an_export_appended_to_itself_is_refused_however_coarse_the_score(read, digits, times, said):
    frame = rows(digits=digits)
    copy = 2 + np.flatnonzero((pd.concat([frame, frame]) == frame.iloc[0]).all(axis=1))[1]
    refusal = read.refusal(text(*[frame] * times, index=True))
    assert refusal.startswith(f"d.csv: row {copy}: this row repeats row 2, and all the rows are there {said}, so")


def test_shuffled_copies_are_refused_if_any_column_is_varied(read):
    for frame in (rows(), rows(digits=0).assign(account=range(300))):
        assert "there twice" in read.refusal(text(shuffled(frame, frame)))


def test_a_table_of_counts_appended_to_itself_is_refused(read):
    counts = rows(digits=1).value_counts().reset_index()
    assert "there twice" in read.refusal(text(counts, counts), columns={"count": "count"})


def test_one_doubled_file_of_a_pattern_is_named_at_its_selected_rows(read):
    read.write("in/a.csv", text(rows(seed=1).assign(part="test")))
    read.write("in/b.csv", text(rows(5, seed=2).assign(part="train"), *[rows().assign(part="test")] * 2))
    refusal = read.refusal(None, {"path": "in/*", "where": {"part": "test"}})
    assert refusal.startswith("in/b.csv: row 307: this row repeats row 7,")


def test_a_doubled_frame_is_refused(read):
    assert "there twice" in read.refusal(None, {"frame": pd.concat([rows(), rows()])})


HONEST = {
    "round counts": rows(digits=1).drop_duplicates().pipe(lambda kinds: kinds.loc[kinds.index.repeat(10)]),
    "a rounded table": rows(3000, 2).pipe(lambda frame: frame.loc[frame.index.repeat(2)]).sort_values(["s", "y"]),
    "alternating": pd.DataFrame({"y": [0, 1] * 150, "s": [0.2, 0.4, 0.6] * 100}),
    "replicates": pd.concat([rows(60)] * 5),
    "told apart": pd.concat([rows(), rows()]).assign(account=range(600)),
    "a resample": rows().sample(900, replace=True, random_state=0),
}


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("name", HONEST)
def test_equal_rows_that_prove_nothing_are_all_used(read, name):
    assert read.account(text(HONEST[name])).used == len(HONEST[name])


def test_the_equal_rows_of_a_declared_cluster_are_used(read):
    frame = rows().assign(patient=range(300))
    assert read.account(text(frame, frame), columns={"cluster": "patient"}).clusters == 300


def stacked(frame):
    return pd.concat([frame.assign(s=frame.s**power, kind=name) for power, name in enumerate("abc", 1)])


def found(read, frame, **keys):
    return [(mixture.kind, mixture.column, mixture.parts) for mixture in read.account(text(frame), **keys).mixtures]


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("case_by_case", [False, True])
def test_stacked_models_are_seen_under_any_name(read, case_by_case):
    frame = stacked(rows().assign(half=[0, 1] * 150))
    assert found(read, frame.sort_index(kind="stable") if case_by_case else frame) == [("stacked_models", "kind", 3)]


def test_shuffled_models_are_matched_by_a_column_that_names_the_cases(read):
    assert found(read, shuffled(stacked(rows().assign(who=range(300))))) == [("stacked_models", "kind", 3)]


def test_parts_with_the_same_number_of_each_outcome_are_not_the_same_cases(read):
    outcomes = rows().y
    parts = [rows(seed=seed).assign(y=outcomes.sample(frac=1, random_state=seed).to_numpy()) for seed in (1, 2)]
    stratified = pd.concat([part.assign(site=site) for site, part in enumerate(parts)])
    in_order = stratified.sort_values(["site", "y"]).assign(number=[*range(300)] * 2)
    matched = pd.concat(
        [shuffled(rows().assign(age=np.arange(300) % 50, site=site))[:: 1 - 2 * site] for site in (0, 1)]
    )
    assert found(read, matched.assign(s=np.linspace(0, 1, 600))) == []
    for frame in (stratified, stratified.assign(account=[*range(300)] * 2), in_order, shuffled(in_order)):
        assert found(read, frame) == []


def test_cases_that_the_config_expects_to_come_again_are_not_stacked(read):
    frame = stacked(rows().assign(who=range(300))).assign(
        day=np.repeat(["2025-01-31", "2025-02-28", "2025-03-31"], 300)
    )
    for columns in ({"id": "who"}, {"cluster": "who"}, {"date": "day"}):
        assert found(read, frame, columns=columns) == []
