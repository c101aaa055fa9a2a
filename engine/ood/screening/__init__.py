"""Find the unfamiliar images in a folder that nobody has sorted."""
