"""Servers, sample boards and helpers that tests and benchmarks share."""
