"""From a dataset and settings to a cross-validated run."""
