import csv
import gzip
import hashlib
import io
import json
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reportgen.config import load_config
from reportgen.config.sources import File
from reportgen.data import NoFilesError, input_files, open_dataset
from reportgen.data.engines.duckdb_engine import DuckDBEngine
from reportgen.data.readers import workbook_xml
from reportgen.data.readers.delimited import read_delimited
from reportgen.data.readers.text import text_file
from tests.data.reading import BASE, levels

CLEAN = "y,s,g\n1,0.9,Zürich\n0,0.25,NA\n1,0.5,€–\n"
ROWS = [["y", "s", "g"], [1, 0.9, "Zürich"], [0, 0.25, "NA"], [1, 0.5, "€–"]]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def parquet(arrays, names):
    pq.write_table(pa.table(arrays, names=names), content := io.BytesIO())
    return content.getvalue()


FORMS = {
    "clean.csv": CLEAN,
    "semicolons.csv": CLEAN.replace(",", ";").replace(".", ","),
    "tabs.txt": CLEAN.replace(",", "\t"),
    "bars.csv": CLEAN.replace(",", "|"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "cp1252.csv": CLEAN.encode("cp1252"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "mixed ends.csv": CLEAN.replace("\n", "\r\n", 2),
    "packed.csv.gz": gzip.compress(CLEAN.encode("cp1252"), mtime=0),
    "titles.csv": 'Scores, "final"\nmodel,s\n,,\n\n' + CLEAN,
    "sep.csv": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows.csv": CLEAN.replace("\n", "\n\n,,\n") + "  \n,\n",
    "empty columns.csv": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "rows end in a separator.csv": CLEAN.replace("\n", ",\n").replace("g,", "g"),
    "header ends in a separator.csv": CLEAN.replace("g\n", "g,\n"),
    "spaces.csv": CLEAN.replace("y,s,g", " Y,S ,G").replace(",", ", "),
    "quotes.csv": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "wrapped header.csv": CLEAN.replace("\n", ",x\n").replace("g,x", 'g,"two\nlines"'),
    "comma in header.csv": CLEAN.replace(",", ";").replace("\n", ";x\n").replace("g;x", "g;Amount, EUR"),
    "hash.csv": "".join(f"#{line[0]},{line}\n" for line in CLEAN.splitlines()),
    "g=EU/it's q[1].csv": CLEAN,
    "plain.xlsx": workbook(data=ROWS),
    "later sheet.xlsx": workbook(notes=[["Read me"]], data=[["Title"], [], *([None, *row] for row in ROWS), []]),
    "g=EU/d.parquet": FRAME.to_parquet(),
    "d.jsonl": "\n\n".join(json.dumps(row) for row in FRAME.to_dict("records")),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_rows(read, name):
    read.write("g=EU/it's q1.csv", "y,s,g\n0,0,decoy\n")
    cases = read.cases(FORMS[name], {"path": name}, segments=["g"])
    assert list(zip(cases.outcome, cases.scores["m"], levels(cases, "g"), strict=True)) == list(map(tuple, ROWS[1:]))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_late_accent_decides_the_encoding(read, encoding):
    with read.open(("y,s,g\n" + "1,0.5,a\n" * 100_000 + "0,0.5,é\n").encode(encoding), segments=["g"]) as source:
        assert source.cases(["m"]).groups["g"].names == ["a", "é"]
        assert source.account.inputs[0].encoding == encoding


def test_settings_mend_what_cannot_be_detected(read):
    data = "y:s:g\nnotes\ny:s:g\n1:0.5:Łódź\n:0.5:all\n".encode("cp1250")
    cases = read.cases(
        data, {"encoding": "cp1250", "separator": ":", "header_row": 3, "footer_rows": 1}, segments=["g"]
    )
    assert levels(cases, "g") == ["Łódź"]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("d.csv", "", "it is empty"),
        ("d.csv", "\n \n", "it is empty"),
        ("d.csv", "y,s\n", "no rows of data"),
        ("d.csv", "y,s\n1,0.5\n0,0,5\n1,0.5\n", "row 3: it has 3 cells, but the header has 2"),
        ("d.csv", "y,s,note\n1,1,\n0,0,5,\n1,0,\n", "row 3: it has 4 cells"),
        ("d.csv", "y,s\n1,0.5\n1,0.5\nSource: ledger\n", "set footer_rows: 1"),
        ("d.csv", 'y,s\n1,"0.5\n0,0.2\n', "row 2: a quote mark is left open"),
        ("d.csv", 'y,s,note\n1,0.5,"\n0,0.2,x\n0,0.2,"\n', "row 2: a quoted cell runs on"),
        ("d.csv", "y,s,s\n1,0.5,0.6\n", "column s: the header has 2 columns of this name"),
        ("d.csv", "id,y,s\na,1,0.5\nb,0,0.1\nTotal,1,0.6\n\n", 'row 4: this row starts with "Total"'),
        ("d.csv", 'Title\n\ny,s,note\n1,0.5,"a\nb"\n\n,,\n0,x,c\n', 'row 8, column s: "x"'),
        ("d.csv", "y,s,note\n1,0.5,a\n,,b\n", "row 3, column s"),
        ("d.csv", "y,s\n1," + "9" * 3_000_000, "the limit for a row"),
        ("d.csv", "y,s\n1,0.5\n".encode("utf-16-le"), "set encoding"),
        ("d.csv.gz", gzip.compress(CLEAN.encode())[:-9], "incomplete gzip"),
        ("d.parquet", FRAME.to_parquet()[:-20], "not a whole Parquet file"),
        ("d.parquet", parquet([[1], [0.5], [0.6]], ["y", "s", "s"]), "2 columns of this name"),
        ("d.parquet", parquet([[1, 0], [0.5, float("nan")]], ["y", "s"]), "row 2, column s"),
        ("d.jsonl", '{"y": 1, "s": 0.5}\n\n{"y": 1, "s": "x"}\n', "row 3, column s"),
        ("d.jsonl", '{"y": 1, "s": 0.5}\n{"y": 1,\n', "row 2: each line must be one whole JSON object"),
        ("d.jsonl", '{"y": 1, "s": 0.5}\n{"Y": 1, "s": 0.5}\n', "spelled differently"),
        ("d.xlsx", workbook(a=ROWS)[:-50], "cannot be read as a workbook"),
        ("d.xlsx", workbook(a=ROWS, b=ROWS), 'such as sheet: "a"'),
        ("d.xlsx", workbook(a=[[], *ROWS, [], [1, "x"]]), "row 7, column s"),
        ("d.xlsx", workbook(a=[*ROWS, ["Total", 1.65]]), "row 5: this row starts with"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_the_cause(read, name, content, said):
    assert said in read.refusal(content, {"path": name})


def test_a_note_on_several_lines_is_one_cell(read):
    assert read.scores('y,s,note\n1,0.5,"Flat 2,\nHigh St, Leeds, UK"\n0,0.1,x\n') == [0.5, 0.1]


def test_a_level_called_total_can_be_kept(read):
    assert read.scores("g,y,s\nEsso,1,0.5\nTotal,0,0.1\n", {"footer_rows": 0}) == [0.5, 0.1]


def test_a_workbook_has_real_dates_and_percent_cells(read):
    content = workbook(a=ROWS, b=[["y", "s", "d"], [True, 0.569, datetime(2026, 1, 4, 9)], [0, 1e-7, date(2026, 2, 1)]])
    with read.open(content, {"path": "d.xlsx", "sheet": "B"}, columns={"date": "d"}) as source:
        assert source.cases(["m"]).scores["m"].tolist() == [0.569, 1e-7]
        assert (source.account.first_date, source.account.last_date) == ("2026-01-04", "2026-02-01")
    percent = {"m": {"score": "s", "scale": "percent"}}
    assert "holds 0.569" in read.refusal(content, {"path": "d.xlsx", "sheet": "b"}, models=percent)


def test_workbooks_that_would_fill_the_memory_are_refused(read, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(read.folder / "far.xlsx")
    assert "spans over 50,000,000 cells" in read.refusal(None, {"path": "far.xlsx"})
    with zipfile.ZipFile(read.folder / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2000)
    monkeypatch.setattr(workbook_xml, "MAX_UNPACKED_BYTES", 1000)
    assert "unpacks to 2,000 bytes" in read.refusal(None, {"path": "big.xlsx"})


@pytest.mark.parametrize("scores", [pa.array([0.7, 0.1], pa.float32()), pa.array([Decimal("0.7"), Decimal("0.1")])])
def test_float32_and_decimal_scores_mean_what_they_print_as(read, scores):
    content = parquet([[{"s": 1}, {"s": 2}], [True, False], scores], ["nested", "y", "s"])
    assert read.scores(content, {"path": "d.parquet"}) == [0.7, 0.1]


def test_a_pattern_reads_files_by_column_name_in_natural_order(read):
    read.write("in/10.csv", "s;y\n0,3;0\n")
    read.write("in/9.csv", "y,s\n1,0.5\n")
    with read.open(None, {"path": "in/*.csv"}) as source:
        assert source.cases(["m"]).scores["m"].tolist() == [0.5, 0.3]
        first, _ = source.account.inputs
    assert (first.name, first.bytes, first.sha256) == ("in/9.csv", 10, hashlib.sha256(b"y,s\n1,0.5\n").hexdigest())
    assert list(input_files(load_config(read.folder / "config.yaml"), "d")) == ["in/9.csv", "in/10.csv"]

    read.write("in/11.csv", "y,s,more\n1,x,1\n")
    differing, bad = read.problems(None, {"path": "in/*.csv"})
    assert 'it adds "more"' in differing.text
    assert (bad.source, bad.place) == ("in/11.csv", "row 2, column s")
    assert read.problems(None, {"path": "in/*.csv", "same_columns": False}) == [bad]


def test_a_fault_among_alike_files_is_traced_to_its_own(read):
    for month in range(1, 13):
        read.write(f"{month}.csv", f"y,s\n1,0.5\n0,{'x' if month > 10 else 0.1}\n")
    said = read.refusal(None, {"path": "*.csv"})
    assert said.startswith("11.csv: row 3, column s")
    assert "row 3 of 12.csv" in said


def test_a_missing_file_names_the_config_line_and_a_near_name(read):
    read.write("march.csv", CLEAN)
    assert 'line 3: datasets.d.path is "marhc.csv", but there is no such file. Did you mean "march.csv"?' in (
        read.refusal(None, {"path": "marhc.csv"})
    )
    with pytest.raises(NoFilesError):
        read.cases(None, {"path": "*.parquet"})


def test_an_absolute_path_is_not_shown(read, tmp_path_factory):
    path = tmp_path_factory.mktemp("private") / "d.csv"
    assert read.account(CLEAN, {"path": str(path)}).inputs[0].name == "d.csv"


def test_only_the_judged_dataset_must_have_groups_and_dates(read):
    read.write("old.csv", "y,s\n1,0.5\n")
    datasets = {"old": read.folder / "old.csv", "new": "new.csv"}
    config = load_config({**BASE, "datasets": datasets, "main": "new", "segments": "g", "columns": {"date": "d"}})
    with open_dataset(config, "old") as source:
        assert (source.group_columns, source.account.first_date) == ([], None)


def test_frames_of_many_types(read):
    frame = pd.DataFrame(
        {
            "y": pd.array([True, None, False], "boolean"),
            "s": np.array([0.7, 0.1, 0.2], np.float32),
            "w": [1, "2.5", Decimal(3)],
            "d": pd.to_datetime(["2026-01-31 23:30"] * 3).tz_localize("America/New_York"),
            7: [1.0, np.nan, 2.0],
        },
        index=pd.CategoricalIndex(["a", None, "A"], name="g"),
    )[::-1]
    before = frame.copy()
    with read.open(None, {"frame": frame}, segments=["g", "7"], columns={"date": "d", "weight": "w"}) as source:
        cases = source.cases(["m"])
        assert source.account.last_date == "2026-01-31"
    assert (cases.outcome.tolist(), cases.scores["m"].tolist()) == ([0, -1, 1], [0.2, 0.1, 0.7])
    assert cases.weight.tolist() == [3, 2.5, 1]
    assert (levels(cases, "g"), levels(cases, "7")) == (["A", "(blank)", "A"], ["2", "(blank)", "1"])
    pd.testing.assert_frame_equal(frame, before)
    assert "the DataFrame d: row 2, column s" in read.refusal(None, {"frame": FRAME.assign(s=[0, 2, 1])})


def test_reading_a_csv_imports_no_heavy_library(read):
    read.cases(CLEAN, segments=["g"])
    script = (
        "import sys; from reportgen.config import load_config; from reportgen.data import open_dataset\n"
        "assert 'duckdb' not in sys.modules\n"
        "with open_dataset(load_config('config.yaml'), 'd'): pass\n"
        "print({'pandas', 'pyarrow', 'sqlalchemy', 'python_calamine', 'pyspark'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=read.folder, text=True) == "set()\n"


@pytest.mark.parametrize("shift", range(-2, 3))
@pytest.mark.parametrize(("separator", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\n"), (",", "\r")])
def test_a_lone_empty_row_is_skipped_wherever_it_stands(read, separator, end, shift):
    row = separator.join(["1", "0.5", "x"]) + end
    text = separator.join(["y", "s", "note"]) + end + row * 29_000
    # The file is scanned in blocks of 2 ** 18 bytes.
    text += row.replace("x", "x" * (2**18 + shift - len(text) - len(row) + 1)) + separator * 2 + end + row
    account = read.account(text)
    assert (account.read, account.used) == (29_002, 29_002)


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("other", [",", ";", "\t", "|"])
@pytest.mark.parametrize("cell", ["x", "x{0}y{0}z"])
def test_a_name_that_holds_another_separator_does_not_split_the_file(tmp_path, separator, other, cell):
    name = other.join("abc")
    with (tmp_path / "d.csv").open("w", newline="") as file:
        rows = [["y", "s", name], [1, 0.5, cell.format(other)], [0, 0.25, cell.format(other)]]
        csv.writer(file, delimiter=separator).writerows(rows)
    # `init` does not know yet which columns it wants.
    for wanted in ({"y", "s"}, set()):
        with closing(DuckDBEngine("d")) as duck:
            found = read_delimited(
                duck, text_file("d", tmp_path / "d.csv", None), File(path="d.csv"), wanted, careful=False
            )
            assert duck.rows(f"select cell0, cell1 from {found.relation}") == [("1", "0.5"), ("0", "0.25")]


def test_decimal_commas_and_a_comma_in_a_name_do_not_outweigh_semicolons(read):
    assert read.scores("y;s;cost, net, in euros\n1;0,5;1,25\n0;0,25;3,5\n") == [0.5, 0.25]
