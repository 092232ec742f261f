"""What a client is told. Fields are only ever added here: clients rely on each."""
