"""Data that visitors bring: stored for good, never cached."""
