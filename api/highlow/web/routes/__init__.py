"""Each route declares its input and its refusals, calls a service, and builds the answer."""
