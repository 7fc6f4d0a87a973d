"""Watching a camera: passes as they happen, a provisional body, and each pass through the pipeline."""
