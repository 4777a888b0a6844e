"""Real Chromium for tests, where there is one."""

import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def chromium_tab():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        try:
            yield browser.new_page(viewport={"width": 380, "height": 800})
        finally:
            browser.close()
