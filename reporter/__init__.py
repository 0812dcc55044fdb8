"""Shows where an object detector fails, why, and what to do about it."""
