"""What is computed. Everything here works from a notebook, without a window."""
