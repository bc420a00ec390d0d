"""The click commands and their terminal output."""
