"""The native core: Numba kernels that take and fill arrays, and check nothing.

Each formula is a scalar function that CPU and CUDA kernels can both compile. CPU kernels release the GIL, so
callers run them in parallel on threads. Wave components are ragged: those of record `r` lie in
`starts[r]:starts[r + 1]`.
"""
