"""Recording, appending and projecting."""
