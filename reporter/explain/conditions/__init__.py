"""What could make an object or an image hard: its size, cover, light, metadata and so on."""
