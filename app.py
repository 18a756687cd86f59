"""For `streamlit run app.py`."""

import streamlit as st

from bpviz.ui.pages import show
from bpviz.ui.routes import ROUTES

app = st.App(show, routes=ROUTES)
