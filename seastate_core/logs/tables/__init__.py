"""From a table's header and cells to samples, whichever format held it."""
