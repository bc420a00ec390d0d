"""What a solver is, and what one run is given and gives back."""
