"""Datasets of articles, posts and users, and the readers that make them from files."""
