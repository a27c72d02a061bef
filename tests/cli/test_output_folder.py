"""What `-o` and `--in-place` may replace."""

import io
import shutil
import signal
import subprocess

import pytest

from rsttools.formats.ledger import Entry
from rsttools.formats.output_files import FileNames, OutputFile
from tests.support import CASES, environment, run, shell

pytestmark = pytest.mark.slow

CONVERT = "rst-convert --to text texts -o out"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_text("One.")
    shell(CONVERT, cwd=tmp_path)
    return tmp_path


def test_our_own_untouched_output_is_replaced(folder):
    (folder / "texts/a.txt").write_text("Two.")
    assert not shell(CONVERT, cwd=folder).stderr and (folder / "out/a.text").read_text() == "Two.\n"


def test_a_correction_stays_and_is_a_fault_only_once_its_input_has_changed(folder):
    (folder / "out/a.text").write_text("Mine.")
    (folder / "texts/b.txt").write_text("New.")
    assert "has been corrected" in shell(CONVERT, cwd=folder).stderr and (folder / "out/b.text").exists()
    (folder / "texts/a.txt").write_text("Two.")
    assert "--force" in shell(CONVERT, cwd=folder, status=1).stderr and (folder / "out/a.text").read_text() == "Mine."
    shell(f"{CONVERT} --force", cwd=folder)
    assert (folder / "out/a.text").read_text() == "Two.\n"


@pytest.mark.parametrize("command", ["rst-convert a.txt", "rst-tok a.txt | rst-convert"])
def test_a_namesake_from_another_source_replaces_nothing(folder, command):
    (folder / "a.txt").write_text("Other.")
    assert "another source" in shell(f"{command} --to text -o out", cwd=folder, status=1).stderr
    assert (folder / "out/a.text").read_text() == "One.\n"


def test_a_folder_with_no_record_needs_force_or_is_skipped_with_one_note(folder):
    shutil.rmtree(folder / "out/.rsttools")
    (folder / "texts/a.txt").write_text("Two.")
    assert "--force" in shell(CONVERT, cwd=folder, status=1).stderr
    assert shell(f"{CONVERT} --skip-existing", cwd=folder).stderr.count("\n") == 1
    assert (folder / "out/a.text").read_text() == "One.\n"


def test_skip_existing_skips_only_the_result_of_the_same_input_and_options(tmp_path):
    def chunks(rows, option=""):
        (tmp_path / "t.csv").write_text("text\n" + rows)
        shell(f"rst-tok t.csv --to json -o out --skip-existing {option}", cwd=tmp_path)
        return (tmp_path / "out/t-1.json").read_text()

    assert "First" in chunks("First\n") and "Newer" in chunks("Newer\nFirst\n")
    assert '"de"' in chunks("Newer\nFirst\n", "--lang de")


def test_a_kill_between_the_record_and_the_file_leaves_the_file_ours(tmp_path):
    path = tmp_path / "a.dis"
    first, second = (Entry(sources=(str(tmp_path / "a.txt"),), input=name) for name in ("first", "second"))
    OutputFile(path, first).write(io.BytesIO(b"first"))
    OutputFile(path, second).write(io.BytesIO(b"second"))
    path.write_bytes(b"first")
    assert not OutputFile(path, second).is_current
    OutputFile(path, second).write(io.BytesIO(b"second"))
    assert OutputFile(path, second).is_current


@pytest.mark.parametrize(
    "command, name, layer",
    [
        ("rst-convert --to rs3", "a.rs3", "signals"),
        ("rst-parse --to rs4", "a.rs4", "signals"),
        ("rst-seg --to rs3", "a.rs3", "tree"),
    ],
)
def test_in_place_drops_no_layer_without_force(tmp_path, command, name, layer):
    content = (CASES / "rs4/signals.rs4").read_bytes()
    (tmp_path / name).write_bytes(content)
    command += f" {name} --in-place" + (" --model en-fast" if "convert" not in command else "")
    assert layer in shell(command, cwd=tmp_path, status=1).stderr and (tmp_path / name).read_bytes() == content
    assert "dropped the input's" in shell(f"{command} --force", cwd=tmp_path).stderr
    assert b"<signal " not in (tmp_path / name).read_bytes()


def test_the_files_that_output_goes_to_are_never_inputs(folder):
    shell("rst-tok . > z.conllu 2> log.txt", cwd=folder / "texts")
    assert (folder / "texts/z.conllu").read_text().count("# newdoc") == 1


def test_a_pipe_into_a_folder_inside_its_input_can_be_run_again(folder):
    for _ in range(2):
        shell("rst-tok texts | rst-convert --to json -o texts/tokens", cwd=folder)
    assert [path.name for path in folder.rglob("*.json")] == ["a.json"]


@pytest.mark.parametrize("id", ["../x", "/etc/x", "a/../../x", "..", "a\\..\\x", "a//x", "x/" * 999])
def test_no_id_leads_out_of_the_folder(tmp_path, id):
    assert FileNames(tmp_path, "dis").claim(id).resolve().parent == tmp_path


def test_copies_of_one_id_are_numbered(tmp_path):
    names = FileNames(tmp_path, "dis")
    assert [names.claim(id).stem for id in ("a", "a-2", "A", "a")] == ["a", "a-2", "A-3", "a-4"]


def test_sigterm_leaves_no_temporary_file(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, time\nos.replace = lambda *_: (print(flush=True), time.sleep(600))"
    )
    arguments = ["rst-convert", "--to", "text", CASES / "text/ferry.txt", "-o", tmp_path / "out"]
    with subprocess.Popen(arguments, env=environment(PYTHONPATH=tmp_path), stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert list(tmp_path.rglob("*.tmp"))
        process.terminate()
    assert process.returncode == -signal.SIGTERM and not list(tmp_path.rglob("*.tmp"))


def test_an_id_cannot_steer_a_terminal():
    records = '{"id": "a\\u001b[2J", "text": "One."}\n{"id": "b", "text": "Two."}\n'
    shown = run("rst-parse", "--model", "en-fast", "--to", "tree", stdin=records).stdout
    assert "# newdoc id = a\\x1b[2J" in shown and "\x1b" not in shown
