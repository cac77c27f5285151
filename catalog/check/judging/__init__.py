"""What becomes of each use on a release, and why."""
