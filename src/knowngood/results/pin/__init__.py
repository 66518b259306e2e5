"""References by digest for clusters, and a check that they are still good."""
