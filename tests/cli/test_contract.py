"""What scripts rely on in every command. None of this loads a network."""

import os
import signal
import subprocess
import sys

import pytest

import rsttools
from tests.support import CASES, ROOT, environment, run, shell

pytestmark = pytest.mark.slow
FILTERS = [["rst-tok"], ["rst-seg"], ["rst-parse"], ["rst-signal"], ["rst-convert", "--to", "json"]]
COMMANDS = ["rst-tok", "rst-seg", "rst-parse", "rst-signal", "rst-convert", "rst-eval", "rst-train", "rst-serve"]
COMMANDS += ["rst-models"]
QUERIES = [["rst-grep", "*"], ["rst-stats"], ["rst-prune", "--depth", "0"], ["rst-chunk"]]
FILTERS += QUERIES
COMMANDS += [query[0] for query in QUERIES]
TREE = CASES / "dis/other-delimiter.dis"


def imports_torch(*arguments):
    return " torch\n" in run(*arguments, PYTHONPROFILEIMPORTTIME=1).stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_help_version_completion_and_usage(command):
    assert run(command, "-h").stdout.startswith(f"Usage: {command} ")
    assert not imports_torch(command, "--help")
    assert run(ROOT / "bin" / command, "--version").stdout == f"{command} {rsttools.__version__}\n"
    completion = {f"_{command.upper().replace('-', '_')}_COMPLETE": "bash_complete"}
    assert "--quiet" in run(command, COMP_WORDS=f"{command} --qu", COMP_CWORD=1, **completion).stdout
    (line,) = run(command, "--no-such-option", status=2).stderr.splitlines()
    assert line.startswith(f"{command}: ")


def test_the_light_commands_never_import_torch():
    assert imports_torch(sys.executable, "-c", "import torch")
    assert not imports_torch("rst-tok", TREE)
    assert not imports_torch("rst-convert", "--to", "conllu", TREE)
    assert not imports_torch("rst-eval", TREE, TREE)
    assert not any(imports_torch(*query, TREE) for query in QUERIES)


@pytest.mark.parametrize("query", [["rst-grep", "*"], ["rst-stats"]])
def test_a_query_carries_on_past_a_document_without_a_tree(query):
    done = run(*query, CASES / "text/one-unit.txt", TREE, status=1)
    (line,) = done.stderr.splitlines()
    assert "run rst-parse first" in line and ("stayed in" in done.stdout or "explanation" in done.stdout)


@pytest.mark.parametrize("command", FILTERS)
def test_empty_input_gives_empty_output(command):
    for done in (run(*command), run(*command, CASES / "text/blank.txt")):
        assert (done.stdout, done.stderr) == ("", "")


@pytest.mark.parametrize("command", FILTERS)
def test_a_missing_file_and_a_wrong_encoding(command):
    assert run(*command, "missing.txt", status=1).stderr == f"{command[0]}: missing.txt: No such file or directory\n"
    assert "stdin: its encoding is not utf-8" in run(*command, stdin=b"caf\xe9", status=1).stderr
    assert "no text encoding" in run(*command, "--encoding", "base64", status=2).stderr


@pytest.mark.parametrize(
    "name, message",
    [
        ("bare-ampersand.rs3", ":4: this is not well-formed XML"),
        ("cycle.rs3", ":4: node 1 is its own ancestor"),
        ("one-id-twice.rs3", ":6: two different nodes have the id 2"),
        ("discontinuous.rs3", ":9: node 6 has a gap"),
        ("cut-short.dis", ":2: the tree is cut short"),
        ("wrong-span.dis", ":3: the node starts at EDU 3"),
    ],
)
def test_a_bad_file_gives_one_line(name, message):
    done = run("rst-convert", "--to", "dis", CASES / "bad" / name, status=1)
    (line,) = done.stderr.splitlines()
    assert line.startswith(f"rst-convert: {CASES / 'bad' / name}{message}")
    assert not done.stdout


def test_a_closed_pipe_ends_quietly():
    done = shell(f"rst-convert --to dis {f'{TREE} ' * 1500} | head -1", status=141)
    assert (done.stdout, done.stderr) == ("# newdoc id = other-delimiter\n", "")


def test_documents_flow_one_by_one_and_ctrl_c_gives_130():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["rst-convert", "--to", "json"], env=environment(), **pipes) as process:
        process.stdin.write((CASES / "conllu/marks-2025.conllu").read_bytes() + b"# newdoc id = next\n")
        process.stdin.flush()
        assert b"kettle" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


def test_ids_name_files_safely_and_never_twice(tmp_path):
    stream = "".join(
        f"# newdoc id = {id}\n(EDU text {n})\n" for n, id in enumerate(["../up", "Same", "same", "x" * 300])
    )
    done = run("rst-convert", "--to", "dis", "-o", tmp_path / "out", stdin=stream)
    assert sorted(os.listdir(tmp_path / "out")) == [
        ".rsttools",
        "Same.dis",
        "_._up.dis",
        "same-2.dis",
        "x" * 200 + ".dis",
    ]
    assert os.listdir(tmp_path) == ["out"]
    assert "same-2.dis" in done.stderr


def test_a_format_for_one_document_needs_a_folder_for_several():
    done = run("rst-convert", "--to", "rs3", TREE, TREE, status=2)
    assert "-o DIR" in done.stderr and not done.stdout


def test_quiet_hides_warnings_but_not_errors():
    done = run("rst-convert", "-q", "--to", "dis", CASES / "rs3/loose-title.rs3", "missing.rs3", status=1)
    assert len(done.stderr.splitlines()) == 1
    assert done.stdout.startswith("# newdoc id = loose-title\n")


def test_output_is_utf8_in_any_locale():
    assert run("rst-convert", "--to", "text", stdin="Zoë 🙂", LC_ALL="C", PYTHONIOENCODING="ascii").stdout == "Zoë 🙂\n"


@pytest.mark.parametrize(
    "arguments, stdin, message",
    [
        (["--model", "nowhere"], "Hello.", "no model 'nowhere'; give a model folder, or one of: en"),
        (["--model", CASES], "Hello.", "no manifest.json"),
        (["--lang", "xx"], "Hello.", "no model for the language 'xx'"),
        ([], "# rst_model = /tmp/x\n1\tHi" + "\t_" * 8, "asks for the model '/tmp/x'"),
        ([], "word " * 1_000_001, "limit of 5,000,000 characters"),
    ],
    ids=range(5),
)
def test_refusals_come_at_once(arguments, stdin, message):
    errors = run("rst-parse", *arguments, stdin=stdin, status=1, PYTHONPROFILEIMPORTTIME=1).stderr
    assert message in errors and " torch\n" not in errors
