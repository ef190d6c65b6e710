"""A trained model: what it holds, how it predicts, and its files."""
