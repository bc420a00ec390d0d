"""The database: tables, migrations and read queries."""
