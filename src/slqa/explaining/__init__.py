"""Attention made visible: the numbers inside a network, and a page that shows them."""
