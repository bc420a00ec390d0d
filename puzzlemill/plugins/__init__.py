"""Users' own solvers, in plain Python."""
