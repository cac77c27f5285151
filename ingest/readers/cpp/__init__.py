"""C++ as far as operator sources need it. Nothing is compiled or run."""
