"""For `streamlit run app.py`. BPVIZ_COURSE names a folder of your own lessons and examples."""

import streamlit as st

from bpviz.ui.lifespan import shared_fairly
from bpviz.ui.pages import show
from bpviz.ui.routes import ROUTES

app = st.App(show, routes=ROUTES, lifespan=shared_fairly)
