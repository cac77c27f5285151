"""From the summaries of a package to its entries."""
