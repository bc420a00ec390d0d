"""The HTML report and the web page."""
