"""One file for each concern, and the one rule that grades what they find."""
