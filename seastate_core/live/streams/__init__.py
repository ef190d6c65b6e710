"""From a socket, a serial port, a pipe or a growing file to samples."""
