"""Headless Chromium and a running rst-edit, for tests, benchmarks and the manual's screenshot."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver

from rsttools.core.errors import ConfigError

_FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-sync disable-background-networking disable-component-update"
)
_UNTIL_IDLE = """
const done = arguments[0];
const isIdle = () => document.body.ariaBusy === "false" && !document.getElementById("choices").inert;
(function poll() { isIdle() ? done() : setTimeout(poll, 5); })();
"""


def has_chromium() -> bool:
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


def chromium(width: int = 1366, height: int = 700) -> webdriver.Chrome:
    """With a page of this size."""
    if not has_chromium():
        raise ConfigError("this needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = str(shutil.which("chromium"))
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in _FLAGS.split():
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    browser = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.set_script_timeout(120)
    return browser


def wait_for_editor(browser: webdriver.Chrome) -> None:
    """Until the page has done all that it was asked, and shows its suggestions."""
    browser.execute_async_script(_UNTIL_IDLE)


@contextmanager
def running_editor(*arguments: str | Path) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """The page's address, and the process."""
    command = [Path(sys.executable).with_name("rst-edit"), "--no-browser", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield process.stdout.readline().strip(), process
        finally:
            process.send_signal(signal.SIGINT)
