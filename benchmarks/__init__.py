"""A regular package, or the stray `benchmarks` that pyarrow 17 installs would hide it."""
