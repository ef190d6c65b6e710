"""Networks, their training and saved models. Only this package imports torch."""
