"""What to ask next, and who has answered."""
