"""Answers in words, for the commands, the API and the pages alike."""
