"""The button for a file, and for one that may take long to make."""

from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from logreg_core.study import Study
from pages.shell import session

# Past either, a report, a script or a table for a paper takes more than a few seconds.
QUICK_WEIGHTS, QUICK_CELLS = 300, 5_000_000


def is_large(study: Study) -> bool:
    weights = study.problem.objective.size
    # The automatic model is learned again in each fold that stands in for test rows.
    is_relearned = study.spec.auto and not (study.before_refit or study).test
    return is_relearned or weights > QUICK_WEIGHTS or weights * len(study.rows) > QUICK_CELLS


def has_many_cells(study: Study) -> bool:
    return len(study.rows) * len(study.roles.features) > QUICK_CELLS


def download_button(
    label: str,
    content: bytes | Callable[[], bytes],
    name: str,
    mime: str | None = None,
    **look: Any,
) -> None:
    st.download_button(
        label, content, name, mime, on_click="ignore", icon=":material/download:", **look
    )


def offer_file(
    label: str,
    build: Callable[[], bytes],
    name: str,
    mime: str | None = None,
    slow_for: Hashable = None,
    **look: Any,
) -> None:
    """With `slow_for`, which is what the file depends on, another button makes it first.

    A download button would make it apart from the page, with no progress and no way to stop.
    """
    if slow_for is None:
        download_button(label, build, name, mime, **look)
        return
    files = session.own_cache()(_files_about, slow_for)
    ask = f"Prepare {label.removeprefix('Download ')}"
    if name in files:
        download_button(label, files[name], name, mime, **look)
    elif st.button(ask, icon=":material/hourglass:", **look):
        files[name] = build()
        st.rerun()


def _files_about(about: Hashable) -> dict[str, bytes]:
    """`about` is there as the cache's key. In the cache, the files go when the fits do."""
    return {}
