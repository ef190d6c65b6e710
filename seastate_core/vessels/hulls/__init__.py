"""A hull's shape and loading, and the motions that follow from the water's forces on it."""
