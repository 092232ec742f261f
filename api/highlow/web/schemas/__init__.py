"""Requests and responses. Clients rely on every field, so never rename or remove one."""
