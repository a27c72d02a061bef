"""The commands on a system that lacks what only Linux, or only Unix, has."""

import pytest

import rsttools
from tests.support import run, shell

pytestmark = pytest.mark.slow

TEXT = "if the cat slept , a farmer sang . my aunt left early because our guide was late ."

# The names go from rsttools' view and from the standard library's. torch's build for Linux needs its own system's.
_TAKE_AWAY = """
import builtins, os, select, signal, socket, sys

def without_proc(original):
    def replacement(path, *arguments, **options):
        if str(path).startswith("/proc") and sys._getframe(1).f_globals["__name__"].startswith("rsttools"):
            raise FileNotFoundError(path)
        return original(path, *arguments, **options)
    return replacement

for module, names in {missing}.items():
    for name in names.split():
        delattr(sys.modules[module], name)
builtins.open, os.readlink, os.listdir = map(without_proc, (builtins.open, os.readlink, os.listdir))
"""
_LINUX_ONLY = {"os": "sched_getaffinity sched_setaffinity", "socket": "SO_PEERCRED", "select": "epoll"}
_UNIX_ONLY = {
    "os": "sched_getaffinity sched_setaffinity getuid geteuid getgid fork killpg mkfifo",
    "socket": "AF_UNIX SO_PEERCRED",
    "select": "epoll poll",
    "signal": "SIGHUP SIGPIPE SIGKILL SIGUSR1 SIGALRM SIGCHLD",
}


def system_without(missing, folder):
    (folder / "sitecustomize.py").write_text(_TAKE_AWAY.format(missing=missing))
    return folder


@pytest.mark.parametrize(
    "missing, pipe", [(_LINUX_ONLY, True), (_UNIX_ONLY, False)], ids=["a pipe as on macOS", "alone as on Windows"]
)
def test_parsing_gives_the_same_trees_and_says_nothing(toy_model, tmp_path, missing, pipe):
    script = f"rst-seg --model {toy_model} | " * pipe + f"rst-parse --model {toy_model}"
    unset = "unset RSTTOOLS_SOCKET OMP_NUM_THREADS; "
    variables = {"PYTHONPATH": system_without(missing, tmp_path), "XDG_RUNTIME_DIR": tmp_path}
    done = shell(unset + script, stdin=TEXT, **variables)
    assert done.stdout == rsttools.write(rsttools.load(toy_model).parse(TEXT), format="dis") and not done.stderr


def test_rst_serve_says_in_one_line_that_it_needs_unix_sockets(tmp_path):
    done = run("rst-serve", status=1, PYTHONPATH=system_without(_UNIX_ONLY, tmp_path))
    assert done.stderr == "rst-serve: this system has no Unix sockets\n"
