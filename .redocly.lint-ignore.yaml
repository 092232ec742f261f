# The health checks ignore all that they are sent, so they have no 4xx answer.
openapi/openapi.json:
  operation-4xx-response:
    - "#/paths/~1health/get/responses"
    - "#/paths/~1health~1ready/get/responses"
