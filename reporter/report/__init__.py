"""Writes a diagnosis out, and opens a written one again. Nothing here computes a metric."""
