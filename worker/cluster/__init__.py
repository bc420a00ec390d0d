"""`cluster start`: PostgreSQL and Redis, run from one folder by an ordinary user."""
