"""The vocabulary as typed records, and the settings."""
