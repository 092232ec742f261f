"""What an operator does to a whole database: migrate, back up, copy, prune and export."""
