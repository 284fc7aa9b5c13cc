"""Studies: several runs on the same folds, seeds and cached features."""
