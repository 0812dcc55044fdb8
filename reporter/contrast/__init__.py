"""Two runs side by side, and the limits that a run must keep."""
