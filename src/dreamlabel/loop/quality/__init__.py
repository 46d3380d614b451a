"""From the answers so far to an Assessment. No answer is judged by a model that learnt from it."""
