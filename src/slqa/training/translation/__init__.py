"""Training the encoder and decoder that attention was first made for."""
