"""From what names are bound to, to the catalog's definitions."""
