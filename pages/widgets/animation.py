"""The button that saves a run or a race as a file."""

from collections.abc import Callable, Sequence

from logreg_core.export.animation import animation_html
from logreg_core.figures.player.scene import Scene
from pages.widgets.downloads import download_button


def animation_button(scene: Scene, data_name: str, about: Callable[[], Sequence[str]]) -> None:
    download_button(
        "Download the animation",
        lambda: animation_html(scene, data_name, about()),
        "animation.html",
        "text/html",
        help="One HTML file that plays offline, with the settings and the verdict.",
    )
