"""Lessons, courses, and the mode in which they are given."""
