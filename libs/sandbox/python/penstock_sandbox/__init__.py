"""Applies the confinement that the worker describes, and asks it about everything else."""
