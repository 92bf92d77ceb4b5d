"""What the server does apart from running pages: warming up, and tidying after visitors."""

import asyncio
import ctypes
import gc
import importlib
import platform
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.formparsers import MultiPartParser
from threadpoolctl import threadpool_limits

FIRST_PAGE_SECONDS = 5
TIDY_SECONDS = 20
LOAD_PLOTLY_JS = Path(__file__).with_name("load_plotly.js").read_text("utf-8")
_ADDRESS_JS = Path(__file__).with_name("address.js").read_text("utf-8")
_WARM = threading.Event()


def get_ready() -> None:
    """Have the browser load plotly.js, and meanwhile finish the slow imports."""
    st.html(f"<script>{LOAD_PLOTLY_JS}{_ADDRESS_JS}</script>", unsafe_allow_javascript=True)
    _WARM.wait()  # two threads that import one package at once can each see half of it


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    # Starlette would pass any upload over a megabyte through a temporary file.
    MultiPartParser.spool_max_size = 2**62
    housekeeping = asyncio.create_task(_keep_house())
    yield
    housekeeping.cancel()


def apologize(error: Exception) -> bool:
    """In place of Streamlit's own message. The traceback still goes to the server's log."""
    st.error("Something went wrong in the app. Your data and settings are kept.")
    return True


async def _keep_house() -> None:
    await asyncio.to_thread(_warm_up)
    from pages.shell.keeping import tidy

    # The first page does without it, and the first cross-validation should not wait for it.
    await asyncio.sleep(FIRST_PAGE_SECONDS)
    await asyncio.to_thread(importlib.import_module, "sklearn.model_selection")
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        tidy()
        _return_memory()


def _return_memory() -> None:
    """Arrow and glibc both hold on to freed memory until they are asked for it."""
    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _warm_up() -> None:
    """Do the slow imports and the first run while the first browser is still loading."""
    try:
        importlib.import_module("pages.shell.layout")
        from logreg_core.project.project import Project
        from pages.shell.session import SHARED_CACHE

        # Visitors already have a thread each; more for BLAS only make them wait for each other.
        threadpool_limits(1)
        _ = Project().table.study(SHARED_CACHE).run
    finally:
        _WARM.set()
