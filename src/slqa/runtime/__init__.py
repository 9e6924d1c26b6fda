"""Model folders, pretrained weights and ONNX Runtime sessions. Nothing here needs PyTorch."""
