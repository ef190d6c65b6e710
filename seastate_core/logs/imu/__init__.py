"""Attitude and heave from a raw IMU."""
