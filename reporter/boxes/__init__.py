"""A whole data set as columns, and the geometry that every later step shares."""
