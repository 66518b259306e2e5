"""What every other part stands on: the engine, registries, mirrors, files and the console."""
