"""The OpenAPI document, and the examples that Swagger shows."""
