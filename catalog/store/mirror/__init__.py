"""Publishing a log as static files, and pulling it from them."""
