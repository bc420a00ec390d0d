"""`stats`, `compare` and the figures of the plots, worked out on runs that have been read into NumPy arrays."""
