"""Users' own solvers, heuristics and families, in plain Python."""
