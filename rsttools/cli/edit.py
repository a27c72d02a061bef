import getpass
import threading
import webbrowser
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import click

from rsttools.cli import options
from rsttools.cli.command import BAD_DATA, command, log
from rsttools.cli.input_output import Input
from rsttools.core.document import Document
from rsttools.core.errors import DataError, listed
from rsttools.core.files import distinct_names
from rsttools.core.paragraphs import PARAGRAPH_RULES
from rsttools.formats.folders import InputFile
from rsttools.formats.reading import read_inputs
from rsttools.formats.trees.relation_lists import read_relation_lists
from rsttools.pipeline import Pipeline

T = TypeVar("T")


@command("rst-edit")
@options.inputs
@options.output_folder("Save the work here, as one <id>.json a document. Without it, our JSON is edited in place.")
@click.option(
    "--adjudicate", is_flag=True, help="The inputs are two annotators' folders, whose differences you settle."
)
@click.option("--annotator", metavar="NAME", help="Stored with what you accept or change. Default: your login name.")
@click.option(
    "--relations",
    metavar="FILE",
    type=click.Path(readable=False),
    multiple=True,
    callback=lambda context, parameter, files: read_relation_lists(files),
    help="The project's relations: an .rs3 or .rel file, or a name a line. Default: the input's, or the model's.",
)
@click.option("--no-model", is_flag=True, help="No drafts and no suggestions, as a study of agreement needs.")
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option(
    "--paragraphs",
    type=click.Choice(PARAGRAPH_RULES),
    default="auto",
    help="What parts the paragraphs of plain text: blank lines, or every line. Default: auto.",
)
@options.modelling
def main(
    source: Input,
    folder: Path | None,
    adjudicate: bool,
    annotator: str | None,
    relations: list[tuple[str, str]] | None,
    no_model: bool,
    port: int,
    no_browser: bool,
    pipeline: Pipeline,
) -> int:
    """Correct trees in the browser, with the model at your side. Each edit is saved at once. Ctrl-C stops it.

    \b
        rst-edit texts/ -o trees/
        rst-edit treebank/ -o work/ --no-model
        rst-edit --adjudicate first/ second/ -o final/
    """
    from rsttools.editor import project
    from rsttools.editor.server import Editor
    from rsttools.editor.workbench import Workbench

    if options.is_default("inputs"):
        raise click.UsageError("name the files or folders to edit")
    if adjudicate and (len(source.paths) != 2 or not folder):
        raise click.UsageError("--adjudicate needs two annotators' folders, and -o DIR")
    errors: list[DataError] = []

    def reporting(items: Iterable[T | DataError]) -> list[T]:
        found = []
        for item in items:
            if isinstance(item, DataError):
                log.error("%s", item)
                errors.append(item)
            else:
                found.append(item)
        return found

    def editable(source: Input) -> Iterator[Document | DataError]:
        files, read = source.files(folder), set()
        for file, item in read_inputs(files, replace(source.options, keep_structure=True, unique_ids=True)):
            read.add(file)
            try:
                yield item if isinstance(item, DataError) else project.require_editable(item)
            except DataError as error:
                yield error
        unread = [str(file.path) for file in files if isinstance(file, InputFile) and file not in read]
        if empty := [path for path in unread if path not in map(str, source.options.meta)]:
            log.warning("these have no text, so they are left out: %s", listed(empty))

    with options.usage_errors():
        if folder and adjudicate:
            first, second = (reporting(editable(replace(source, paths=[path]))) for path in source.paths)
            tasks = project.tasks_in_folder(reporting(project.paired(first, second)), folder)
        elif folder:
            tasks = project.tasks_in_folder([(document,) for document in reporting(editable(source))], folder)
        else:
            tasks = project.tasks_in_place(reporting(editable(source)))
    if not tasks:
        raise DataError("there is no document to edit")

    sides = distinct_names(source.paths[0], source.paths[1]) if adjudicate else None
    has_model = not (no_model or adjudicate)
    workbench = Workbench(project.Project(tasks, annotator or _login_name(), pipeline, has_model, relations, sides))
    editor = Editor(workbench, port)
    click.echo(editor.address)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[editor.ticket_address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        editor.run()
    return BAD_DATA if errors or workbench.has_failed else 0


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError) as error:
        raise click.UsageError("you have no login name, so give --annotator") from error
