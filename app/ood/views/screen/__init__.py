"""Which images in a folder are unfamiliar."""
