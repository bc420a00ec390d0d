"""The solver process: a warm child that runs solvers, and the parent's side, which may kill it at any time."""
