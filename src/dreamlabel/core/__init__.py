"""Items, answers, words, tasks and metrics: what every other layer speaks."""
