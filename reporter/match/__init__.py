"""The only matcher: which prediction finds which object, at every threshold at once."""
