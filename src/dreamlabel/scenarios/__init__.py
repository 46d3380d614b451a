"""Active learning without a pool of items to label."""
