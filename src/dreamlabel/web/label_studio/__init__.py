"""Label Studio's ML-backend protocol: it asks for suggestions, and tells us its annotations."""
