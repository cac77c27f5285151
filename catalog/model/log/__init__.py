"""Events, their payloads and their bytes: the stored format's only home."""
