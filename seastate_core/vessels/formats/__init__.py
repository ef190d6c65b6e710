"""RAO files: one reader a format. `registry.read_table` reads any of them."""
