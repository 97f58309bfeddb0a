"""The table as a picture, drawn from a `TableView` alone: in an array, a window or a GIF."""
