"""Signatures, with the evidence and an SBOM attached to the digest, and the check of them."""
