"""Files as text, JSON values or archive members, a piece at a time."""
