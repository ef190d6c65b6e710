"""The `seastate` command."""
