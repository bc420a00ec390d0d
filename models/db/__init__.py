"""Connections, the schema's version, and bulk writes."""
