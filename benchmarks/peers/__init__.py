"""What GDMFN is timed against."""
