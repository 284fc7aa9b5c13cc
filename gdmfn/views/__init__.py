"""Views of an article, one to a file."""
