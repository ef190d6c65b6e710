"""One reader a log format. Each `read_<module>` takes a path and the options, and yields batches of samples."""
