"""From a list of items to a round's pages and tables, and from their answers back to votes."""
