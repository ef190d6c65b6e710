"""Scoring models on records that training never saw."""
