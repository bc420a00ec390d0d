"""Search algorithms, written once for every family."""
