"""Stored datasets and runs, and what is cached from them."""
