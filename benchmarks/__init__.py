"""Run `make bench`, `make bench-readers` or `make bench-scale`. See docs/performance.md."""
