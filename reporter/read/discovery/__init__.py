"""Finds the `data` settings for a folder, for `reporter init`."""
