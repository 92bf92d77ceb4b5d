"""Data: bring a table, and say what its columns mean."""

import streamlit as st

from pages.ui import state
from pages.ui.upload import show_uploader

show_uploader()
st.dataframe(state.dataset().table.head(100))
