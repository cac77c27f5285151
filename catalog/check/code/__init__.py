"""Finding where a user's code uses a package, without running it. Knows nothing of the catalog."""
