"""Plotly figures as plain dicts, which are many times quicker to build than graph objects."""
