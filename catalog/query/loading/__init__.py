"""Reading states in bulk, and remembering them."""
