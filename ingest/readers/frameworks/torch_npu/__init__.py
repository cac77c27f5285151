"""What is particular to torch-npu."""
