"""The bootstrap of any statistic."""
