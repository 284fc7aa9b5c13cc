"""From text to tokens and vectors."""
