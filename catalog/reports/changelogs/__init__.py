"""The changes between two releases, arranged for a reader."""
