"""What an operator does to a whole database: migrate, back up, restore, copy, prune and export."""
