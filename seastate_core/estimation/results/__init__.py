"""What an estimator gives for a window, and the forms that users get it in."""
