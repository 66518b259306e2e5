"""What `check` adds to the compatibility model: a framework's real builds, and evidence."""
