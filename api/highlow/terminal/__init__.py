"""`highlow play`: a client that uses only the public routes, and knows no rule of the game."""
