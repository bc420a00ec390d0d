"""Printing: tables and progress for people, records for programs."""
