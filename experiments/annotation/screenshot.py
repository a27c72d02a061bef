"""The manual's picture of rst-edit, part of the way through a draft."""

import tempfile
from pathlib import Path

import click
from selenium.webdriver import ActionChains, Keys

from experiments.browser import chromium, running_editor, wait_for_editor
from rsttools.cli.command import command


@command("screenshot")
@click.argument("texts", type=Path)
@click.argument("picture", type=Path)
def main(texts: Path, picture: Path) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_editor(texts, "-o", folder, "--annotator", "first") as (address, _),
        chromium(1280, 680) as browser,
    ):
        browser.get(address)
        wait_for_editor(browser)
        ActionChains(browser).send_keys(Keys.ENTER * 4).perform()
        wait_for_editor(browser)
        browser.execute_script("document.activeElement.blur()")
        browser.save_screenshot(picture)


if __name__ == "__main__":
    main()
