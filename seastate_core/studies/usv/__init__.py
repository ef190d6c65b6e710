"""The study of "Response Component Analysis for Sea State Estimation Using Artificial Neural Networks…"."""
