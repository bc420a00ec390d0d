"""From a request to a published batch."""
