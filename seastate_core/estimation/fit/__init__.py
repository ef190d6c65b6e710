"""The physics fit: the sea whose motions best explain a window's cross-spectra."""
