"""Vessels: particulars and responses."""
