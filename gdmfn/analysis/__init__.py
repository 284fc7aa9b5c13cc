"""What a run shows, in numbers and in plain words."""
