"""Hooks into training frameworks. None of them is a dependency."""
