"""One module for each kind of page: it reads the request, asks the view, and renders."""
