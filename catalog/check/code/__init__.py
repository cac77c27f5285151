"""Reading the user's files into terms, places and mentions. It knows no catalog."""
