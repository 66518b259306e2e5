"""What the evidence says of each cell."""
