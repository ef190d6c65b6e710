"""What networks see of a record."""
