"""Run with `make bench` and `make bench-scale`; docs/performance.md has the method."""
