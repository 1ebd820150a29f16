"""Computing what a view needs once, and keeping it."""
