"""The features that users define: by patterns and conditions, a query, a function, or a question for a judge."""
