"""What happens around a route: middleware, lenient reading, problems and metrics."""
