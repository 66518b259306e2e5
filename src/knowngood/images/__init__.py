"""From a recipe to an image: the lock, the build context and the build."""
