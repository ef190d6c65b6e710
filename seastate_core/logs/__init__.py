"""From a log file to evenly sampled windows of motion."""
