"""How sure the fits are, which points are outliers, and what those have done to the fits."""
