"""What the host and the supervisor say to each other. Both import this module."""

LOGIC = 1
