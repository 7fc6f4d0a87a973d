"""A walker's mask from crops of the picture and of the background."""
