"""What is particular to MindSpore."""
