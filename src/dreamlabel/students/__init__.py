"""The models being taught, and the saved Model."""
