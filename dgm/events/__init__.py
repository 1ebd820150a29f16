"""Files, downloads and code tables, read into one table of events."""
