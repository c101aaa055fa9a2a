"""Models of how likely an image is, and the corrections that make detectors of them."""
