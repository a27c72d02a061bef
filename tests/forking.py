"""Running a command in a fork of this process, which saves its imports, and can be killed at a chosen step."""

import os
import signal
import sys
import tempfile
import traceback
from importlib import import_module
from subprocess import CompletedProcess


def call(command, *, cwd, stdin="", status=0, killed_at=None):
    """`killed_at` counts the files that the command renames or deletes. A `status` of None allows any."""
    name, *arguments = command.split() if isinstance(command, str) else map(str, command)
    main = import_module(f"rsttools.cli.{name.removeprefix('rst-')}").main
    with (
        tempfile.TemporaryFile("w+") as given,
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as err,
    ):
        given.write(stdin)
        given.seek(0)
        if not (child := os.fork()):
            _run_in_child(main, arguments, cwd, [given, out, err], killed_at)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0), err.seek(0)
        done = CompletedProcess(command, code, out.read(), err.read())
    assert status in (None, code) and "Traceback" not in done.stderr, (command, code, done.stderr)
    return done


def _run_in_child(main, arguments, cwd, streams, killed_at):
    status = 70
    try:
        os.chdir(cwd)
        for descriptor, stream in enumerate(streams):
            os.dup2(stream.fileno(), descriptor)
        sys.stdin, sys.stdout, sys.stderr = (os.fdopen(n, mode, closefd=False) for n, mode in enumerate("rww"))
        if killed_at is not None:
            steps = iter(range(killed_at))
            os.replace, os.unlink = _fatal_after(steps, os.replace), _fatal_after(steps, os.unlink)
        main.main(arguments)
    except SystemExit as ending:
        status = ending.code
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush(), sys.stderr.flush()
        os._exit(status)


def _fatal_after(steps, function):
    def step(*arguments, **options):
        if next(steps, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)
        return function(*arguments, **options)

    return step
