"""The CUDA path: Numba's kernels on torch's buffers and stream, with torch's FFT, sort and top-k."""
