"""Simulations, their statistics and reports."""
