"""Readers for question-answering data, one a format."""
