"""CUDA kernels, compiled from the CPU's formulas. One with a CPU kernel's name takes the same arguments.

Threads form rows of lanes: a row takes every so-many-th record, and a lane every so-many-th of its items, so any
grid gives the same result. No thread writes where another reads or writes, which leaves no barriers and no atomics.
A sum over a record is left in parts, for the caller to add up.
"""
