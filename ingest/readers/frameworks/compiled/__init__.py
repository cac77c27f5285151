"""Names that compiled code provides, as measured by importing releases."""
