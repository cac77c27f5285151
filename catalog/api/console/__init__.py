"""The page at /graphql: a query box, examples, the result and the schema."""
