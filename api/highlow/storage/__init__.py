"""The tables, and the queries on them. Each works on SQLite and PostgreSQL alike."""
