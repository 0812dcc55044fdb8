"""Patterns in wrong predictions: swapped classes, offsets, sureness, and false alarms that look alike."""
