"""The multi-view network and the mean-field layers that follow it."""
