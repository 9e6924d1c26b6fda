"""Thin adapters to other tools: the `transformers` pipeline, Haystack and MCP."""
