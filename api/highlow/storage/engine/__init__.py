"""How statements reach a database: connections, transactions, batches and locks."""
