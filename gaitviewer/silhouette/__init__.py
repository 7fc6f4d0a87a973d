"""Masks and landmarks of each track, as walks: one person, one direction, crops of one height facing right."""
