"""A Learner with a store."""
