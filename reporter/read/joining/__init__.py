"""Makes one `Dataset` of two sides: pairs their images and classes, or refuses. `join` is the way in."""
