"""Version and feature guards: which of the user's code runs on a given release."""
