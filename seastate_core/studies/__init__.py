"""The two papers, as settings of the ordinary commands."""
