"""A file per format. Each gives a `Side`, and knows nothing of the other side."""
