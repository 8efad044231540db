import io

import matplotlib
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from matplotlib.image import imread
from matplotlib.ticker import MaxNLocator

from reportgen.charts import painter
from reportgen.charts.canvas import Scale
from reportgen.charts.placing import shortened, width_of
from reportgen.document.pages import Pages
from reportgen.files import font_files
from tests.support import evaluate, scored


def test_ticks_are_those_that_matplotlib_would_choose():
    rng = np.random.default_rng(0)
    for _ in range(500):
        span, count = 10 ** rng.uniform(-6, 9), int(rng.integers(4, 7))
        low = span * rng.choice([0, rng.uniform(-30, 30)])
        expected = MaxNLocator(count, steps=[1, 2, 2.5, 5, 10]).tick_values(low, low + span)
        ticks = [at for at, _ in Scale.over("", low, low + span, str, count).ticks]
        assert ticks == pytest.approx(expected, abs=span * 1e-9)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0, 1, "0.0 0.2 0.4 0.6 0.8 1.0"),
        (0.7, 0.8, "0.7 0.72 0.74 0.76 0.78 0.8"),
        (-0.3, 0.2, "-0.3 -0.2 -0.1 0.0 0.1 0.2"),
    ],
)
def test_a_round_range_is_not_widened_by_rounding_errors(low, high, expected):
    assert " ".join(label for _, label in Scale.over("", low, high, str).ticks) == expected


def test_the_figure_for_python_callers_looks_like_the_one_in_the_documents():
    report = evaluate(scored())
    gallery, figures = Pages(report.evaluation).gallery, report.charts()
    for name in ("roc", "gain"):
        figures[name].savefig(theirs := io.BytesIO(), format="png", dpi=220)
        theirs.seek(0)
        assert np.array_equal(imread(theirs), imread(io.BytesIO(gallery.png(name))))


@pytest.mark.parametrize("weight", [400, 600])
def test_text_is_as_wide_as_the_fonts_own_tables_say(weight):
    text = "WWW illi 0.75 – Größe"
    with TTFont(font_files()[weight]) as font:
        units = sum(font["hmtx"][font.getBestCmap()[ord(character)]][0] for character in text)
        expected = units / font["head"].unitsPerEm * 10
    assert width_of(f"short\n{text}", 10, bold=weight == 600) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("letter", "iW信")
def test_a_shortened_name_fills_its_room_and_keeps_both_ends(letter):
    cut = shortened("A" + letter * 500 + "Z", 100, 7.5)
    assert (cut[0], cut[-1]) == ("A", "Z")
    assert 100 - 7.5 <= width_of(cut, 7.5) <= 100


def test_the_users_matplotlib_settings_neither_change_a_chart_nor_are_changed():
    drawing = Pages(evaluate(scored(300)).evaluation).gallery.drawing("roc")
    expected = painter.svg(drawing)
    with matplotlib.rc_context({"font.style": "italic", "path.sketch": (1, 100, 2), "svg.fonttype": "path"}):
        assert painter.svg(drawing) == expected
        assert matplotlib.rcParams["font.style"] == "italic"


@pytest.mark.parametrize("capacity", [500, 1500, 2500, 3500])
def test_the_capacity_line_crosses_no_label_of_the_workload(capacity):
    report = evaluate(scored(), volume={"cases": 10000, "per": "month", "capacity": capacity})
    drawing = Pages(report.evaluation).gallery.drawing("workload")
    cases_per_point = drawing.x[1] / (drawing.size[0] * drawing.frame[2])
    in_flagged_bar = [mark for mark in drawing.marks if mark.style.get("ha") == "center" and 1 < mark.y < 1.7]
    assert in_flagged_bar
    assert "wrongly flagged" in drawing.text
    for mark in in_flagged_bar:
        assert abs(mark.x - capacity) > width_of(mark.style["text"], mark.style["size"]) / 2 * cases_per_point


@pytest.mark.parametrize("size", ["half", "wide"])
@pytest.mark.parametrize("action", ["flag", "review", "cross-examine"])
def test_the_headings_of_the_workload_stay_inside_the_chart(action, size):
    words = {"case": "payment", "positive": "fraudulent card payment", "action": action}
    volume = {"cases": 200_000_000, "positive_rate": 0.002}
    gallery = Pages(evaluate(scored(), words=words, volume=volume).evaluation).gallery
    drawing = gallery.drawing(f"workload:{size}")
    headings = [mark.style for mark in drawing.marks if mark.style.get("weight") == 600]
    assert len(headings) == 2
    for heading in headings:
        assert width_of(heading["text"], heading["size"], bold=True) <= drawing.size[0] * (1 - drawing.frame[0])
