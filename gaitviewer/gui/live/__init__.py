"""The window in which people walk past a camera and are named."""
