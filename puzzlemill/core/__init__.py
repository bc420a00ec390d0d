"""What a family, a solver and a result are. Nothing here imports the rest of the package."""
