"""NMEA 0183 sentences and TSS1 lines: their fields, meanings and times."""
