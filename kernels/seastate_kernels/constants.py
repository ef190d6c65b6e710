"""Numbers that the kernels and the library share. Importing them does not load Numba."""

GRAVITY = 9.81
