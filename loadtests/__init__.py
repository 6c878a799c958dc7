"""Benchmarks and load tests, run against a service on this machine."""
