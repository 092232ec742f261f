"""Each route declares its input and its errors, calls a service, and builds the response."""
