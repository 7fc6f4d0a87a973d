"""The stages from a path to fitted walks, their cache, and batches."""
