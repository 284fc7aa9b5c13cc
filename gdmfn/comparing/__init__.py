"""Setting finished runs side by side: differences, their intervals, and how to repeat each."""
