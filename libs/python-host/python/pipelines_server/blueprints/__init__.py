"""Classes for pipelines to extend."""
