"""How a document is printed."""
