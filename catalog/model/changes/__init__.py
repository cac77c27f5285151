"""Finding what differs between two states of an op."""
