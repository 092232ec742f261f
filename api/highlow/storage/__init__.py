"""Tables, queries and transactions, on SQLite and PostgreSQL alike."""
