"""What `-o` and `--in-place` may replace."""

import io
import os
import shutil
import signal
import subprocess

import pytest

import rsttools
from rsttools.formats.ledger import Entry
from rsttools.formats.output_files import FileNames, OutputFile
from tests.forking import call
from tests.support import CASES, ROOT, environment, run, shell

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


def test_skip_existing_makes_again_what_another_segmenter_or_folder_gave(folder):
    convert = "rst-convert --to json -o json --skip-existing"
    for model in ("en-fast", "en"):
        call(
            convert, cwd=folder, stdin=f"# newdoc id = a\n# rst_model = {model}\n1\tOne\t" + "\t".join("_" * 8) + "\n\n"
        )
    assert '"model": "en"' in (folder / "json/a.json").read_text()
    call(f"{convert} --force texts", cwd=folder)
    (folder / "texts").rename(folder / "renamed")
    call(f"{convert} renamed", cwd=folder)
    assert '"source": "renamed/a.txt"' in (folder / "json/a.json").read_text()


def test_results_beside_their_texts_are_made_again_of_the_texts(folder):
    for text in ("We left because it rained.", "We stayed although it rained."):
        (folder / "texts/a.txt").write_text(text)
        assert not call("rst-parse --model en-fast texts -o texts", cwd=folder).stderr
    assert "although" in (folder / "texts/a.dis").read_text()


@pytest.mark.parametrize("flags", ["", "--skip-existing"])
@pytest.mark.parametrize("is_corrected", [False, True])
def test_make_is_satisfied_though_no_byte_changes(folder, flags, is_corrected):
    (folder / "Makefile").write_text(f"out/a.text: texts/a.txt\n\t{CONVERT} {flags}\n")
    if is_corrected:
        (folder / "out/a.text").write_text("Mine.")
    os.utime(folder / "out/a.text", (0, 0))
    shell("! make -q && make && make -q", cwd=folder)


def test_a_correction_of_an_earlier_text_is_not_taken_for_one_of_this(tmp_path):
    def convert(text, status=0):
        (tmp_path / "a.brackets").write_text(f"(EDU {text})")
        call("rst-convert --to dis a.brackets -o out", cwd=tmp_path, status=status)
        return (tmp_path / "out/a.dis").read_text()

    earlier = convert("Earlier.")
    convert("Later.")
    (tmp_path / "out/a.dis").write_text(earlier.replace("Earlier.", "Earlier!"))
    convert("Later.", status=1)


def test_the_last_releases_record_holds_in_a_project_that_has_moved(tmp_path):
    project = shutil.copytree(ROOT / "tests/releases/bee2667/project", tmp_path / "moved")
    corrected = (project / "out/a.dis").read_text().replace("(rel2par causal", "(rel2par mine")
    (project / "out/a.dis").write_text(corrected)
    (project / "texts/b.txt").write_text("We left although it rained.")
    (project / "texts/c.txt").unlink()
    assert "corrected" in call("rst-parse --model en-fast texts -o out --delete-stale", cwd=project).stderr
    assert sorted(path.name for path in project.glob("out/*.*")) == [".rsttools", "a.dis", "a.json", "b.dis", "b.json"]
    assert (project / "out/a.dis").read_text() == corrected and "although" in (project / "out/b.dis").read_text()


@pytest.mark.parametrize("flags, stdin", [("t.csv --shard 1/2", ""), ("--from csv", "id,text\na,One.\n")])
def test_a_shard_or_stdin_removes_nothing(tmp_path, flags, stdin):
    (tmp_path / "t.csv").write_text("id,text\na,One.\nb,Two.\n")
    call("rst-convert --to text -o out t.csv", cwd=tmp_path)
    (tmp_path / "t.csv").write_text("id,text\na,One.\n")
    call(f"rst-convert --to text -o out --delete-stale {flags}", cwd=tmp_path, stdin=stdin)
    assert (tmp_path / "out/b.text").exists()


def test_a_source_with_a_bad_record_loses_no_result(tmp_path):
    for second, status in (('{"id": "b", "text": "Two."}', 0), ('{"id": "b", "te', 1)):
        (tmp_path / "t.jsonl").write_text('{"id": "a", "text": "One."}\n' + second)
        call("rst-convert --to text -o out t.jsonl", cwd=tmp_path, status=status)
    assert (tmp_path / "out/b.text").exists()


@pytest.fixture
def project(tmp_path):
    (tmp_path / "t").mkdir()
    for name in "ab":
        (tmp_path / f"t/{name}.txt").write_text(f"We closed gate {name} because it rained.")
    return tmp_path


@pytest.mark.parametrize("inputs", ["t/a.txt --delete-stale", "renamed --delete-stale", "renamed"])
def test_a_result_whose_source_left_another_folder_is_named(project, inputs):
    call("rst-convert --to json -o out t", cwd=project)
    (project / "t/b.txt").unlink()
    if "renamed" in inputs:
        (project / "t").rename(project / "renamed")
    assert "out/b.json" in call(f"rst-convert --to json -o out {inputs}", cwd=project).stderr
    assert (project / "out/b.json").exists()


def test_a_deleted_rows_result_in_another_format_is_stale(tmp_path):
    (tmp_path / "t.csv").write_text("id,text\na,One.\nb,Two.\n")
    call("rst-convert --to text -o out t.csv", cwd=tmp_path)
    (tmp_path / "t.csv").write_text("id,text\na,One.\n")
    assert "1 stale result" in call("rst-convert --to json -o out t.csv", cwd=tmp_path).stderr
    call("rst-convert --to json -o out t.csv --delete-stale", cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.glob("out/[a-z]*")) == ["a.json", "a.text"]


def test_a_files_result_does_not_depend_on_the_ids_in_other_files(tmp_path):
    for name in ("p", "a"):
        (tmp_path / f"{name}.csv").write_text("id,text\nx,One.\ny,Two.\n")
    call("rst-convert --to json --per file -o alone p.csv", cwd=tmp_path)
    call("rst-convert --to json --per file -o both a.csv p.csv", cwd=tmp_path)
    assert (tmp_path / "alone/p.json").read_text() == (tmp_path / "both/p.json").read_text()


@pytest.mark.parametrize("other", ["site.html", "site.json"])
def test_ids_that_differ_by_an_extension_stay_two_documents(tmp_path, other):
    (tmp_path / "t.csv").write_text(f"id,text\nsite,One.\n{other},Two.\n")
    call("rst-convert --to json -o out t.csv", cwd=tmp_path)
    assert {document.id for document in rsttools.read(tmp_path / "out")} == {"site", other}


def test_a_text_that_has_changed_is_read_in_place_of_its_result(project):
    call("rst-parse --model en-fast --to json -o t t", cwd=project)
    (project / "t/b.txt").write_text("New.")
    assert [bool(document.tree) for document in rsttools.read(project / "t")] == [True, False]


def test_a_correction_that_has_moved_is_said_to_name_its_old_source(project):
    command = "rst-parse --model en-fast --to json -o out"
    call(f"{command} t", cwd=project)
    (project / "out/a.json").write_text((project / "out/a.json").read_text().replace('"causal-cause"', '"mine"'))
    assert "old id" not in call(f"{command} t", cwd=project).stderr
    (project / "t").rename(project / "texts")
    assert "old id and source, a and t/a.txt" in call(f"{command} texts", cwd=project).stderr


def test_a_copied_project_loses_the_results_of_its_own_deleted_subfolder(project):
    (project / "p/t").mkdir(parents=True)
    (project / "t").rename(project / "p/t/sub")
    (project / "p/t/c.txt").write_text("Kept.")
    call("rst-convert --to json -o out t", cwd=project / "p")
    copy = shutil.copytree(project / "p", project / "copy")
    shutil.rmtree(copy / "t/sub")
    call("rst-convert --to json -o out t --delete-stale", cwd=copy)
    assert [path.name for path in copy.glob("out/**/*.json")] == ["c.json"]


def test_a_draft_follows_its_text_through_a_rename_and_an_edit(project):
    call("rst-convert --to json -o out t", cwd=project)
    (project / "t").rename(project / "renamed")
    (project / "renamed/a.txt").write_text("New.")
    call("rst-convert --to json -o out renamed", cwd=project)
    assert "New." in (project / "out/a.json").read_text()


def test_a_result_that_moved_in_a_copied_project_is_named_when_its_text_goes(project):
    (project / "p/t/x").mkdir(parents=True)
    (project / "t").rename(project / "p/t/x/sub")
    call("rst-convert --to json -o out t", cwd=project / "p")
    copy = shutil.copytree(project / "p", project / "copy")
    for top in ("t", "out"):
        (copy / top / "x/sub").rename(copy / top / "sub")
    (copy / "t/sub/b.txt").unlink()
    assert "out/sub/b.json" in call("rst-convert --to json -o out t --delete-stale", cwd=copy).stderr


def test_delete_stale_names_the_results_of_sources_that_it_did_not_read(project):
    call("rst-convert --to json -o out t", cwd=project)
    (shutil.copytree(project / "t", project / "new") / "b.txt").unlink()
    assert "out/b.json" in call("rst-convert --to json -o out new --delete-stale", cwd=project).stderr


def test_the_results_of_a_linked_folder_outlive_its_disk(project):
    (project / "disk").mkdir()
    (project / "disk/c.txt").write_text("Kept.")
    (project / "t/link").symlink_to(project / "disk")
    call("rst-convert --to json -o out t", cwd=project)
    (project / "disk").rename(project / "unmounted")
    call("rst-convert --to json -o out t --delete-stale", cwd=project, status=1)
    assert (project / "out/link/c.json").exists()
