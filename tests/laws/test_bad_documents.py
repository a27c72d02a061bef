"""One bad document ends no run: it is reported in one line, the rest come out, and the exit status is 1."""

import gzip
import json
import random
from dataclasses import replace

import pytest

import rsttools
from rsttools.formats.catalog import FORMATS, INPUT_FORMATS
from tests.forking import call
from tests.support import CASES

pytestmark = pytest.mark.slow


def damaged(content, generator):
    start, end = sorted(generator.randrange(len(content) + 1) for _ in range(2))
    noise = generator.randbytes(3)
    return generator.choice(
        [
            content[:start],
            content[:start] + content[end:],
            content[:start] + noise + content[start:],
            content[:end] + content[start:],
        ]
    )


def ids_in(output):
    return [json.loads(line)["id"] for line in output.split("\n") if line]


def test_damaged_files_of_every_kind_cost_only_themselves(tmp_path):
    generator = random.Random(1)
    samples = [path for path in sorted(CASES.rglob("*.*")) if 0 < path.stat().st_size < 50_000]
    for number, path in enumerate(samples):
        (tmp_path / f"{number}{path.suffix}").write_bytes(damaged(path.read_bytes(), generator))
    (tmp_path / "last.txt").write_text("The end.")
    done = call("rst-convert --to json .", cwd=tmp_path, status=1)
    assert ids_in(done.stdout)[-1] == "last" and len(set(ids_in(done.stdout))) == len(ids_in(done.stdout))
    assert all(line.startswith("rst-convert: ") for line in done.stderr.splitlines())


@pytest.mark.parametrize("failure", [MemoryError, RecursionError, KeyError, OSError, rsttools.ConfigError])
def test_whatever_a_reader_raises_is_its_files_error(tmp_path, monkeypatch, failure):
    def read(source):
        raise failure("broken")

    for name in INPUT_FORMATS:
        monkeypatch.setitem(FORMATS, name, replace(FORMATS[name], read=read))
        (tmp_path / "a").write_text("Text.")
        (error,) = rsttools.read(tmp_path / "a", name, on_error="return")
        assert isinstance(error, rsttools.DataError) and error.source == str(tmp_path / "a")


@pytest.mark.parametrize(
    "name",
    [
        name
        for name in INPUT_FORMATS
        if name not in ("csv", "json", "jsonl", "rstfinder", "rels") and not isinstance(FORMATS[name].signature, bytes)
    ],
)
def test_a_file_is_refused_before_it_has_all_been_expanded(tmp_path, name):
    """Members of a gzip file follow one another, and the last one here is damaged. Tables read on past a long row."""
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"word " * 2_000_000) * 45 + b"\x1f\x8b damaged")
    errors = list(rsttools.read(tmp_path / "a.gz", name, on_error="return"))
    assert "limit" in errors[0].cause


@pytest.mark.parametrize("ids", [["a", "a.text/b"], ["a.text/b", "a"]])
def test_a_file_and_a_folder_of_one_name_both_come_out(tmp_path, ids):
    call("rst-convert --to text -o .", cwd=tmp_path, stdin="\n".join(json.dumps({"id": id, "text": id}) for id in ids))
    assert sorted(path.read_text().strip() for path in tmp_path.rglob("*.text") if path.is_file()) == sorted(ids)
