"""The one reader of users’ own files and tables (docs/your-data.md)."""
