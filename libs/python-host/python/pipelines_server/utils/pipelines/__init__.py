"""The helpers of the Pipelines server."""
