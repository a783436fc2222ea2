"""Algorithms on plain arrays. They know nothing of people."""
