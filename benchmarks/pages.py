"""Every page, tab and download on an uploaded table, from the click to the last figure drawn.

python -m benchmarks.pages [SHAPE ...]
"""

import time
from functools import partial

from playwright.sync_api import sync_playwright

from benchmarks.tables import for_each_shape
from tests.browser.driver import click, download, go_to, launch, serving, settle, upload, visit

# The clock stops at the last figure drawn or the end of the script, whichever is later.
WATCH = """() => {
    const watched = {subtree: true, attributeFilter: ['data-drawn', 'data-test-script-state']};
    new MutationObserver(() => (window.lastChange = performance.now())).observe(document, watched);
    for (const gesture of ['pointerup', 'change'])
        addEventListener(gesture, (event) => (window.lastGesture = event.timeStamp), true);
    // Only an upload's preview has this caption.
    new MutationObserver((_, observer) => {
        if (!document.body.textContent.includes('row numbers of the file')) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => (window.previewed = performance.now())));
    }).observe(document, {subtree: true, childList: true, characterData: true});
}"""
DOWNLOADS = ("Save the model", "Download the report", "Download the script", "Download the SQL")
PATIENCE = 180_000


def seconds_for(page, gesture):
    gesture()
    settle(page, timeout=PATIENCE)
    # A run can be over before the browser has shown that it began, which leaves nothing to time.
    elapsed = page.evaluate("lastChange - lastGesture") / 1000
    return f"{elapsed:.1f}" if elapsed > 0 else "too short to see"


def time_pages(browser, file):
    with serving() as (address, _):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE)
        visit(page, f"{address}/data")
        page.evaluate(WATCH)
        audited = seconds_for(page, lambda: upload(page, file))
        previewed = page.evaluate("previewed - lastGesture") / 1000
        found = {"Upload, to its preview": f"{previewed:.1f}", "Upload, to its audit": audited}
        for title in ("Data", "Evaluate", "Explain", "Predict", "Compare", "Train"):
            if title != "Data":
                link = page.get_by_test_id("stHeader").get_by_role("link", name=title).first
                found[title] = seconds_for(page, link.click)
            for tab in page.get_by_role("tab").all()[1:]:
                found[f"{title}: {tab.inner_text()}"] = seconds_for(page, tab.click)
            for label in DOWNLOADS if title == "Predict" else ():
                start = time.perf_counter()
                prepare = page.get_by_role("button", name=label.replace("Download", "Prepare"))
                if label.startswith("Download") and prepare.count():
                    prepare.click()
                download(page, label)
                found[label] = f"{time.perf_counter() - start:.1f}"
        go_to(page, "Explain")
        click(page, "Effects", "tab")
        automatic = page.get_by_role("button", name="Find curves and interactions")
        found["Find curves and interactions, on Explain"] = seconds_for(page, automatic.click)
        page.close()
    return found


if __name__ == "__main__":
    with sync_playwright() as playwright:
        for_each_shape(partial(time_pages, launch(playwright)))
