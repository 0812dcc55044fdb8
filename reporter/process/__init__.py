"""The command's own process: its exit status, signals and memory cap. It needs only the standard library."""
