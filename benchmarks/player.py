"""The player beside Plotly contour frames: frames per second, and slider to picture.

python -m benchmarks.player
"""

import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.browser.driver import click, launch, serving, settle, slider, visit

REPEATS = 12
# Counts the screen refreshes at which the first figure had changed. The last change is left out,
# as the player redraws once more after it has come to rest.
COUNT_FRAMES = """async (start) => {
    const plot = document.querySelector('.stMain .js-plotly-plot'), times = [];
    const everything = {subtree: true, attributes: true, childList: true};
    let changed = false;
    new MutationObserver(() => (changed = true)).observe(plot, everything);
    eval(start);
    await new Promise((done) => requestAnimationFrame(function tick(now) {
        if (changed) times.push(now);
        changed = false;
        now - times.at(-1) > 600 ? done() : requestAnimationFrame(tick);
    }));
    times.pop();
    return (times.length - 1) / (times.at(-1) - times[0]) * 1000;
}"""
PLAY = "document.querySelector('.stMain .player:not(.still)').player.play()"
PLAY_BASELINE = """Plotly.animate(plot, null, {
    mode: 'immediate', frame: {duration: 0, redraw: true}, transition: {duration: 0}
}).catch(() => {})"""
OUR_VERSION = "[...document.querySelectorAll('.player')].map((root) => root.dataset.drawn).join()"
MAIN_PICTURE_VERSION = OUR_VERSION.replace("drawn", "led")
BASELINE_VERSION = "document.querySelector('.js-plotly-plot')?._fullLayout?.meta"
# From the release of the mouse to the refresh after the new figure was drawn.
ARM_STOPWATCH = """(version) => {
    const before = eval(version);
    window.elapsed = new Promise((done) => addEventListener('pointerup', (release) => {
        const sent = new MessageChannel();
        sent.port1.onmessage = () => done(performance.now() - release.timeStamp);
        // A message posted from a frame's callback arrives just after that frame is painted.
        requestAnimationFrame(function poll() {
            const now = eval(version), isNew = now !== before && now !== undefined;
            isNew ? sent.port2.postMessage(0) : requestAnimationFrame(poll);
        });
    }, {once: true, capture: true}));
}"""


def drag_to_picture(page, label, pixels, version=OUR_VERSION, before_release=None):
    """Milliseconds from releasing a dragged slider to the new picture."""
    box = slider(page, label).locator("xpath=../..").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + pixels, y, steps=2)
    if before_release:
        page.evaluate(
            f"() => {{ const plot = document.querySelector('.js-plotly-plot'); {before_release} }}"
        )
    page.wait_for_timeout(100)
    page.evaluate(ARM_STOPWATCH, version)
    page.mouse.up()
    elapsed = page.evaluate("window.elapsed")
    settle(page)
    return elapsed


def latency(page, version, before_release=None):
    """Three notches down and back again, so that no run is still remembered."""
    notches = [-8, -8, -8, 24] * (REPEATS // 4)
    return median(
        drag_to_picture(page, "Learning rate", n, version, before_release) for n in notches
    )


def frame_rate(page, start):
    page.wait_for_timeout(3500)
    return median(page.evaluate(COUNT_FRAMES, start) for _ in range(3))


def main():
    baseline = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        str(Path(__file__).with_name("baseline_app.py")),
    ]
    with (
        sync_playwright() as playwright,
        serving() as (ours, _),
        serving(command=baseline) as (theirs, _),
    ):
        page = launch(playwright).new_page(viewport={"width": 1366, "height": 768})
        visit(page, theirs)
        peer = (
            frame_rate(page, PLAY_BASELINE),
            latency(page, BASELINE_VERSION),
            latency(page, BASELINE_VERSION, PLAY_BASELINE),
        )
        visit(page, ours)
        rate, playing = frame_rate(page, PLAY), latency(page, OUR_VERSION, PLAY)
        click(page, "Step back")
        player = rate, latency(page, OUR_VERSION), playing
        print("| | Player | Contour frames |\n|---|---|---|")
        names = (
            "Frames per second",
            "Slider to picture, paused (ms)",
            "Slider to picture, playing (ms)",
        )
        for name, mine, other in zip(names, player, peer, strict=True):
            print(f"| {name} | {mine:.0f} | {other:.0f} |")
        print(
            f"| Slider to the boundary alone, paused (ms) | "
            f"{latency(page, MAIN_PICTURE_VERSION):.0f} | |"
        )
        for name in ("breast_cancer", "digits", "spirals&classes=3"):
            visit(page, f"{ours}/?data={name}")
            print(f"| Frames per second, {name} | {frame_rate(page, PLAY):.0f} | |")
        visit(page, f"{ours}/compare")
        page.get_by_text("Optimizers").click()
        print(f"| Frames per second, four-way race | {frame_rate(page, PLAY):.0f} | |")


if __name__ == "__main__":
    main()
