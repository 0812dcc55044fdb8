"""The steps joined into jobs, for Python and for the command alike."""
