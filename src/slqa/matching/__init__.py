"""Rank and compare sentences, without PyTorch."""
