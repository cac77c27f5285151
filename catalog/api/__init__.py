"""The GraphQL schema and the server."""
