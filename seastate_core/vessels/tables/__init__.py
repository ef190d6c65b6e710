"""Tables of RAOs in the toolbox's conventions: making, checking and extending them."""
