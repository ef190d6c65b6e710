"""Where work runs: the CPU's threads, further processes, a GPU or a cluster."""
