"""The graph filter and what is built on it, on arrays only."""
