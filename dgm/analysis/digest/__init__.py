"""What was new in one period, as it could have been known when that period ended (docs/following.md)."""
