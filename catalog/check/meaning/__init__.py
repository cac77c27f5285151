"""What the terms of the user's code stand for, and so which of its mentions use a framework."""
