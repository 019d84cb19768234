"""A real Chromium, and a real JupyterLab for it to visit."""

import os
import shutil
import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import PATIENCE, serving

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def window():
    """One Chromium for all the tests in a file."""
    browser = next(filter(None, map(shutil.which, BROWSERS)), None)
    if browser is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"The browser tests need one of these on PATH: {', '.join(BROWSERS)}")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=browser, args=["--disable-gpu"])
        window = chromium.new_context(viewport={"width": 1400, "height": 900})
        window.set_default_timeout(PATIENCE * 1000)
        yield window
        chromium.close()


@pytest.fixture
def page(window):
    yield window.new_page()
    for page in window.pages:
        page.close()
    window.clear_cookies()


@pytest.fixture
def serve(tmp_path):
    """`url, token = serve("start")` runs `mlnotes start` in `tmp_path` until the test ends."""
    with ExitStack() as servers:
        yield lambda *arguments: servers.enter_context(
            serving([sys.executable, "-m", "mlnotes", *arguments], tmp_path)
        )
