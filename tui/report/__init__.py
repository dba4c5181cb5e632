"""A run as a page or a graph to share."""
