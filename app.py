"""The dashboard's server: `streamlit run app.py`, or `cutline`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.server.arrivals import Arrivals
from pages.server.guards import middleware
from pages.server.lifetime import lifespan
from pages.server.routes import routes

app = st.App("pages/shell.py", routes=routes(), middleware=[*middleware(), Middleware(Arrivals)], lifespan=lifespan)
