"""The Celery worker: its start, its housekeeping, its transport and its log."""
