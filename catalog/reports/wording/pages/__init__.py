"""The sentences that only the pages say. Templates keep their headings, labels and fixed notes."""
