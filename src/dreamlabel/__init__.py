"""A good text classifier or entity tagger from the fewest labels."""
