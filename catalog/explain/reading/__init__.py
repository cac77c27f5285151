"""From pasted text to what it says. Nothing here looks at the catalog."""
