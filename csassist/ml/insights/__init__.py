"""What can be found out with a model and about it, beyond its answers."""
