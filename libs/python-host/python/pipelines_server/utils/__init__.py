"""`utils`, as pipelines import it from the Pipelines server."""
