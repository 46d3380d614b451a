"""Trained models: predicting, saving, scoring, and starting from one."""
