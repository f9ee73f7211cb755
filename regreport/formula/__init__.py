"""R formulas: syntax, term algebra and a closed evaluator that never runs code."""
