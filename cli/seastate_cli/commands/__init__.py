"""One file a command. Each imports the library only when it runs, which keeps `--help` quick."""
