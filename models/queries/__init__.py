"""What can be read from the database: one question a file."""
