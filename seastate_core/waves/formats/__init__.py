"""Readers of files of spectra, a module for each format."""
