"""Executes runs in supervised solver processes, under Celery or in a local pool."""
