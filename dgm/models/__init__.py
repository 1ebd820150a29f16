"""General statistical models, which know nothing of graphs."""
