"""Files: reading them within limits, and writing outputs that appear whole or not at all."""
