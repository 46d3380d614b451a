"""The models being taught."""
