"""Under which conditions the model fails: searches their slices, and words what holds."""
