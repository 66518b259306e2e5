"""A cluster's nodes, from its scheduler or from pasted text, and which have a proven image."""
