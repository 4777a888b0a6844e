"""The study file: its schema, its canonical form and the wording of its errors."""
