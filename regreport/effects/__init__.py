"""What a fit means to a client: effects, predictions and what would overturn them."""
