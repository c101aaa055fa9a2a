"""The parts of build.py: one module for each installer, and those that they share."""
