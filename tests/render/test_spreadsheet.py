import csv
import io

import pytest

from rsttools.render.spreadsheet import csv_text, safe_cell


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "- a bullet", "@SUM(A1)", " =1", "\t1"])
def test_a_formula_stays_text(text):
    assert safe_cell(text) == f"'{text}"


def test_other_values_are_unchanged():
    values = ["a = b", "-2.5", -3, 0.5, None, True, ["é", 1], "a\0b"]
    assert list(map(safe_cell, values)) == ["a = b", "-2.5", "-3", "0.5", "", "true", '["é", 1]', "a\\x00b"]


def test_rows_come_back_whole():
    rows = [['say "hi", then', "a\rb"], ["two\nlines", ""]]
    assert list(csv.reader(io.StringIO(csv_text(rows), newline=""))) == rows
