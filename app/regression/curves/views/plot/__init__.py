"""The plot of points, on which they are read, selected and dragged."""
