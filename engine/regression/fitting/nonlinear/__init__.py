"""Curves that are not linear in their parameters: the built-in ones, and the user's formula."""
