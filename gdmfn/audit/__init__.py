"""Whether a dataset gives its labels away, and what can be done about it."""
