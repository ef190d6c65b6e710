"""A window, its speed and heading, and the parts of it in which they are steady."""
