"""The methods of identification and their features."""
