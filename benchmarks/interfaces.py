"""Time every page, tab and export, the command and the estimator, on tables of five shapes.

python -m benchmarks.interfaces [pages] [command] [start] [SHAPE ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.player import drag_to_picture
from benchmarks.tables import SHAPES
from tests.browser.driver import ROOT, download, launch, serving, settle, visit

LOGREG = [str(Path(sys.executable).with_name("logreg"))]
PEER = [sys.executable, str(Path(__file__).with_name("peer_scripts.py"))]
ESTIMATOR = """
import sys, time, pandas, logreg_core
table = pandas.read_csv(sys.argv[1])
x, model = table.select_dtypes("number").fillna(0).to_numpy(), logreg_core.LogisticClassifier()
labels = pandas.factorize(table["target"])[0]
start = time.perf_counter()
model.fit(x, labels)
print(time.perf_counter() - start)
"""
# The clock stops at the last figure drawn or the end of the script, whichever is later.
WATCH = """() => {
    const watched = {subtree: true, attributeFilter: ['data-drawn', 'data-test-script-state']};
    new MutationObserver(() => (window.lastChange = performance.now())).observe(document, watched);
    for (const gesture of ['pointerup', 'change'])
        addEventListener(gesture, (event) => (window.lastGesture = event.timeStamp), true);
}"""
MOVING = "() => /step [1-9]/.test(document.querySelector('.player-step:not(:empty)')?.textContent)"
EXPORTS = ("Save the model", "Download the report", "Download the script")


def seconds_for(page, gesture):
    gesture()
    settle(page, timeout=180_000)
    # A run can be over before the browser has shown that it began, which leaves nothing to time.
    elapsed = page.evaluate("lastChange - lastGesture") / 1000
    return elapsed if elapsed > 0 else "too short to see"


def time_pages(browser, file):
    found = {}
    with serving() as (address, _):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(180_000)
        visit(page, f"{address}/data")
        page.evaluate(WATCH)

        def upload():
            page.locator("input[type=file]").set_input_files(file)
            page.get_by_text("with the header in row").wait_for()

        found["Upload, read, preview and audit"] = seconds_for(page, upload)
        for title in ("Data", "Evaluate", "Explain", "Predict", "Train", "Compare"):
            if title != "Data":
                link = page.get_by_test_id("stHeader").get_by_role("link", name=title).first
                found[title] = seconds_for(page, link.click)
            if (
                title == "Compare"
                and (race := page.get_by_role("button", name="Run the race")).count()
            ):
                found["Compare: three runs, on request"] = seconds_for(page, race.click)
            if title == "Evaluate":
                found |= time_threshold(page)
            for tab in page.get_by_role("tab").all()[1:]:
                found[f"{title}: {tab.inner_text()}"] = seconds_for(page, tab.click)
            for label in {"Predict": EXPORTS}.get(title, ()):
                start = time.perf_counter()
                download(page, label)
                found[label] = time.perf_counter() - start
        page.close()
    return found


def time_threshold(page):
    if not page.get_by_role("slider", name="from a probability").count():
        return {}
    moves = [drag_to_picture(page, "from a probability", pixels) for pixels in (9, 9, -9, -20, 9)]
    return {"Evaluate: moving the threshold": median(moves) / 1000}


def seconds_and_megabytes(*command):
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def time_command(file):
    model, peer_model, report, output = (
        file.with_name(n) for n in ("m.json", "m.joblib", "r.html", "p.csv")
    )
    fit = [*LOGREG, "fit", file, "--target", "target"]
    commands = {
        "`logreg inspect`": [*LOGREG, "inspect", file],
        "`logreg fit`": [*fit, "--save", model],
        "peer: fit": [*PEER, "fit", file, peer_model],
        "`logreg fit --report`": [*fit, "--report", report],
        "`logreg predict`": [*LOGREG, "predict", model, file, "--output", output],
        "peer: predict": [*PEER, "predict", peer_model, file, output],
    }
    runs = [[seconds_and_megabytes(*command) for command in commands.values()] for _ in range(3)]
    best = [min(repeats) for repeats in zip(*runs, strict=True)]
    found = {name: f"{s:.2f} ({mb:,.0f} MB)" for name, (s, mb) in zip(commands, best, strict=True)}
    fitting = float(subprocess.check_output([sys.executable, "-c", ESTIMATOR, file]))
    return found | {"`LogisticClassifier.fit`": f"{fitting:.3f}"}


def time_start(browser):
    def until_moving(address, start):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(address)
        page.wait_for_function(MOVING)
        loaded = time.perf_counter()
        page.reload()
        page.wait_for_function(MOVING)
        reloaded = time.perf_counter()
        page.close()
        return loaded - start, reloaded - loaded

    firsts, seconds = [], []
    for _ in range(3):
        start = time.perf_counter()
        with serving() as (address, _):
            firsts.append(until_moving(address, start)[0])
            seconds.append(until_moving(address, time.perf_counter()))
    print(f"From the command to a moving picture: {median(firsts):.2f} s")
    for cache, times in zip(("an empty", "a warm"), zip(*seconds, strict=True), strict=True):
        print(f"A second visitor, with {cache} browser cache: {median(times):.2f} s")


def main(words):
    parts = {"pages", "command", "start"}.intersection(words) or {"pages", "command", "start"}
    shapes = [name for name in SHAPES if name in words] or list(SHAPES)
    results = defaultdict(dict)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser, file = launch(playwright), Path(folder) / "table.csv"
        if "start" in parts:
            time_start(browser)
        for shape in shapes if parts != {"start"} else ():
            # In another process: a child's peak of memory starts at its parent's.
            subprocess.run(
                [sys.executable, "-m", "benchmarks.tables", shape, file], check=True, cwd=ROOT
            )
            found = {"File size (MB)": file.stat().st_size / 1e6}
            found |= time_command(file) if "command" in parts else {}
            found |= time_pages(browser, file) if "pages" in parts else {}
            print(shape, found, file=sys.stderr)
            for name, value in found.items():
                results[name][shape] = value if isinstance(value, str) else f"{value:.2f}"
    print(f"| Seconds | {' | '.join(shapes)} |\n|---|{'---|' * len(shapes)}")
    for name, cells in results.items():
        print(f"| {name} | {' | '.join(cells.get(shape, '') for shape in shapes)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
