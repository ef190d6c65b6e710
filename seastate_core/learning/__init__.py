"""Networks, their training, saved models and their scores."""
