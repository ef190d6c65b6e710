"""From a sea, a vessel and a sensor to records of motion."""
