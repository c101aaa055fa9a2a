"""Screening a folder: its state, and the commands that change it."""
