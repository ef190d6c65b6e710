"""Seas: what to sample, and the wave systems drawn from it."""
