"""A table as text or as a picture, drawn from a `TableView` alone."""
