"""The graph of articles that share users: operators on it, and how it is drawn."""
