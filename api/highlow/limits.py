"""The limits on a request or a connection that more than one layer needs."""

KEEP_ALIVE_SECONDS = 75
MAX_BODY_KIB = 16
MAX_REQUEST_SECONDS = 15  # A request may take this long from its first byte to its last.
