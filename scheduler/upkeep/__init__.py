"""What users do to stored batches: retry, copy and prune."""
