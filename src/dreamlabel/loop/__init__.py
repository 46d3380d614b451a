"""The ask and tell loop, in memory."""
