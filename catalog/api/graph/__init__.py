"""The GraphQL schema's types."""
