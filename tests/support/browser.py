"""Real Chromium for tests, where there is one."""

import shutil
from contextlib import contextmanager

import pytest

WIDTH = 380  # narrower than any phone in use


@contextmanager
def chromium_tab():
    """A tab as wide as a phone. A script error, or anything the page's policy blocks, fails."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        try:
            tab, errors = browser.new_page(viewport={"width": WIDTH, "height": 800}), []
            tab.set_default_timeout(60_000)
            tab.on("pageerror", lambda error: errors.append(str(error)))
            tab.on(
                "console", lambda line: "Security Policy" in line.text and errors.append(line.text)
            )
            yield tab
            assert not errors, errors
        finally:
            browser.close()


def fits(tab):
    assert tab.evaluate("document.documentElement.scrollWidth") <= WIDTH, tab.url


def press(tab, words, within="body"):
    """Press the button or link that begins with these words. Both pages must fit the phone."""
    tab.wait_for_selector("body:not(.busy)")
    fits(tab)
    controls = tab.locator(within).locator("a, button:not([aria-hidden])")
    with tab.expect_navigation():
        controls.filter(has_text=words, visible=True).first.click()
    fits(tab)


def answer(tab, key, *texts, row=0):
    """Fill in a row of set-up's field for a key, and wait for the page to follow."""
    for index, text in enumerate(texts):
        boxes = tab.locator(f'[name="{key}:{index}"]')
        box = boxes.nth(row)
        if box.get_attribute("type") in ("radio", "checkbox"):
            boxes.and_(tab.locator(f'[value="{text}"]')).check()
        elif box.evaluate("box => box.tagName") == "SELECT":
            box.select_option(text)
        else:
            box.fill(text)
            box.blur()
    tab.wait_for_selector("body:not(.busy)")
