"""What `compat` says of each use that runs, why, and how it could be fixed."""
