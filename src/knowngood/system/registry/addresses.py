"""What a registry's address says by itself."""

import ipaddress
from urllib.parse import urlsplit


def is_loopback(reference: str) -> bool:
    """For a host, or an image's reference. As in Docker, such a registry may speak plain HTTP."""
    name = urlsplit(f"//{reference}").hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
