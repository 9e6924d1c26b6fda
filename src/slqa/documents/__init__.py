"""Readers for documents, one a file type."""
