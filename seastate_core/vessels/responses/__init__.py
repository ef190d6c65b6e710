"""A vessel's motions in regular waves, from the closed form or from a table."""
