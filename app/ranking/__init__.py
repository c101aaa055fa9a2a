"""The Judges tab."""
