"""The dashboard: the view and its URL, the cached backend, and the parts of the page."""
