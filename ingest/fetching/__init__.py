"""`--fetch`: reading from the index just the releases that an answer needs."""
