"""From a channel as it was logged to an even series without its faults."""
