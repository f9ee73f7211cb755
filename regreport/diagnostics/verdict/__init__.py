"""Results to judgements. Thresholds live here, and the words in the templates."""
