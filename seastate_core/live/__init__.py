"""Estimates from a sensor's stream, as it arrives."""
