"""Results as they leave dgm, the same from the command and from Python."""
