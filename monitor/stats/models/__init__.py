"""A file for each kind of test. `kind` says what one provides, and `catalogue` lists them."""
