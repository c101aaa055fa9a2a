"""The Out of distribution tab."""
