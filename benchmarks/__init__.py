"""The commands behind the manual's figures. Run each with `python -m benchmarks.NAME`."""
