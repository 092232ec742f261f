# The health checks ignore all that they are sent, so they have no 4xx response.
openapi/openapi.json:
  operation-4xx-response:
    - "#/paths/~1health/get/responses"
    - "#/paths/~1health~1ready/get/responses"
  # A key that everyone can read would protect nobody, so this example's key is empty.
  no-invalid-media-type-examples:
    - "#/paths/~1players~1me~1token/post/requestBody/content/application~1json/examples/fill_in_your_own_key/value/idempotency_key"
