"""What a client sends and is answered. Clients rely on every field, so only ever add one."""
