"""The HTML report and the web page."""

import os

# Plots are only ever saved. Jupyter sets a backend that matplotlib refuses on import, unless it is installed here too.
os.environ["MPLBACKEND"] = "agg"
