"""A run and its dataset as one file, which opens in another workspace."""
