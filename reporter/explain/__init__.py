"""Why the model fails, and what to do about it."""
