"""What can be read from the database."""
