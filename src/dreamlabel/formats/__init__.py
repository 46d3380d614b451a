"""Files to items and back."""
