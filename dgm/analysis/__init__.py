"""A fit as labelled arrays and tables."""
