"""What a person has said about a clip, and which walk each entry belongs to."""
