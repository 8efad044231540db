"""Every kind of conclusion has its own wording, and no wording is left without its kind."""

import re

import pytest

from reportgen.conclusions.ranked import CATALOGUES, KINDS
from tests.support import ROOT


@pytest.mark.parametrize("wording", sorted({kind.wording for kind in KINDS.values()}))
def test_the_macros_are_those_that_the_kinds_need(wording):
    text = (ROOT / "templates" / "wording" / f"{wording}.html.j2").read_text("utf-8")
    kinds = [kind for kind in KINDS.values() if kind.wording == wording]
    needed = {kind.name for kind in kinds} | {f"{kind.name}_headline" for kind in kinds if kind.leads}
    assert set(re.findall(r"{% macro (\w+)\(c\)", text)) == needed


def test_no_two_kinds_share_a_name():
    assert len(KINDS) == sum(len(catalogue.kinds) for catalogue in CATALOGUES)
