"""The parts of the Smoothing lab's page."""
