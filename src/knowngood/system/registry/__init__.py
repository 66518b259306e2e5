"""A client for the OCI distribution API: what the Docker engine cannot do for us."""
