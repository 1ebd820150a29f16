"""A digest as Markdown, as HTML for an e-mail, as JSON, and as an entry of a feed."""
