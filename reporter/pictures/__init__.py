"""Everything about pixels: sizes, decoding, measuring and drawing."""
