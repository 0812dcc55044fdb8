"""Typed settings, and loading them from a YAML file, a dict and KEY=VALUE overrides."""
