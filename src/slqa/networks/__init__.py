"""The networks in PyTorch, for training and for study."""
