"""The sea state from a trained model."""
