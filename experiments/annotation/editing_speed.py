"""How long rst-edit takes from a key press to the frame that shows the edit, with its new search, saved."""

import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import click
from selenium.webdriver import ActionChains, Chrome, Keys

from experiments.browser import chromium, running_editor, wait_for_editor
from experiments.speed.timing import publish
from rsttools import api
from rsttools.cli.command import command
from rsttools.core.document import Document

_SIZES = (120, 1000)
_ROUNDS = 12
# A task that is set in a frame's callback runs once that frame is drawn.
_STOPWATCH = """
window.times = [];
let start;
addEventListener("keydown", (event) => { start = event.timeStamp; }, true);
const saved = document.getElementById("saved");
new MutationObserver(() => {
  if (saved.textContent !== "Saved") return;
  requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - start)));
}).observe(saved, { childList: true });
"""
_LAST_TIME = (
    "const done = arguments[0]; (function poll() { times.length ? done(times.pop()) : setTimeout(poll, 5); })();"
)


def joined(documents: list[Document], edu_count: int) -> Document:
    edus: list[str] = []
    paragraphs = set()
    for document in documents:
        starts = {0, *document.paragraphs}
        paragraphs |= {len(edus) + edu for edu, (start, _) in enumerate(document.edu_offsets) if start in starts}
        edus += document.edus
    return Document.from_edus("joined", edus[:edu_count], paragraphs)


def measure(browser: Chrome) -> dict[str, list[float]]:
    """Each round edits the next node from the root down, so the first rounds search most of the document again."""
    times = defaultdict(list)

    def press(keys: str, shift: bool = False, timed_as: str | None = None) -> None:
        chain = ActionChains(browser, duration=0)
        (chain.key_down(Keys.SHIFT).send_keys(keys).key_up(Keys.SHIFT) if shift else chain.send_keys(keys)).perform()
        if timed_as:
            times[timed_as].append(browser.execute_async_script(_LAST_TIME))
        wait_for_editor(browser)

    browser.execute_script(_STOPWATCH)
    for _ in range(_ROUNDS):
        if others := browser.find_elements("css selector", "#choices .choice:not(.current):has(.excerpt) kbd"):
            press(others[0].text, timed_as="Move a split")
        press("2", timed_as="Relabel")
        press(Keys.ENTER, timed_as="Accept")
    for _ in range(_ROUNDS):
        press(Keys.DOWN * 10)
        press("J", shift=True, timed_as="Merge EDUs")
        press("S", shift=True)
        press(Keys.ENTER, timed_as="Split an EDU")
    return times


@command("editing_speed")
@click.argument("inputs", type=Path)
@click.argument("page", type=Path)
@click.option("--model", default="en")
def main(inputs: Path, page: Path, model: str) -> None:
    """INPUTS are documents with their paragraphs and EDUs."""
    documents, rows = list(api.read(inputs)), []
    for size in _SIZES:
        with tempfile.TemporaryDirectory() as folder, chromium() as browser:
            api.write(joined(documents, size), path := Path(folder, "joined.json"))
            with running_editor(path, "--model", model) as (address, _):
                browser.get(address)
                wait_for_editor(browser)
                times = dict(sorted(measure(browser).items()))
        rows.append([f"{size:,}", *(f"{median(own):.0f} ({max(own):.0f})" for own in times.values())])
    publish(page, "editing-speed", ["EDUs", *times], rows, _ROUNDS, "milliseconds: the median, and the slowest")


if __name__ == "__main__":
    main()
