"""What the server does apart from running pages: it serves plotly.js and warms up."""

import gc
import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from threadpoolctl import threadpool_limits


def _plotly(request: Request) -> FileResponse:
    path = str(files("plotly") / "package_data" / "plotly.min.js")
    return FileResponse(path, headers={"Cache-Control": "max-age=86400"})


def _warm_up() -> None:
    """Do the slow imports while the first browser is still loading."""
    for module in ("pages.ui.shell", "sklearn.model_selection"):
        importlib.import_module(module)
    # Visitors already have a thread each; more for BLAS only make them wait for each other.
    threadpool_limits(1)
    # Modules live forever, so later collections need not look at them.
    gc.freeze()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    threading.Thread(target=_warm_up, daemon=True).start()
    yield


def apologize(error: Exception) -> bool:
    """In place of Streamlit's own message. The traceback still goes to the server's log."""
    st.error("Something went wrong in the app. Your data and settings are kept.")
    return True


# Pages ask for it by a relative URL, so it has to answer under any base path.
ROUTES = [Route("/{base:path}plotly.min.js", _plotly)]
