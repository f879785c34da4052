"""The book's experiments."""
