"""What is worth a message, and how it is said."""
