"""Tetrathlon: one model that answers four questions about a text, and how it is trained."""
