"""The views that look further into the fits. Each is built when it is first asked for."""
