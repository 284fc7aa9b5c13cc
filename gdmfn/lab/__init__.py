"""The Smoothing lab: running the mean-field layers again under other settings, with no training."""
