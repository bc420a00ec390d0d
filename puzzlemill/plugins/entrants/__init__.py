"""Other people's solvers: finding them in a class's folder or zip, and running them in a sandbox."""
