"""Algorithms on plain arrays. They know nothing of people.

A published method names its source and its departures from it. docs/methods/papers.md maps each paper to its code.
A name such as `episodes_schedule` is a part of the method that it begins with.
"""
