"""Changes to a model that might cure a concern, and the search that tries them."""
