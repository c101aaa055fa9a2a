"""What leaves the tab: the user's table with the fits added, and a report."""
