"""A typed record for each kind of result, its stored form, and what may be shared of it."""
