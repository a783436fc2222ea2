"""Cleaning, coverage, what the person did, and daily measures."""
