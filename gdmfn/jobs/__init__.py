"""The one runner that carries every long task."""
