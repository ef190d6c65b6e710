"""From a log to the sea state."""
