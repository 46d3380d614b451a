"""Training the encoder together with the student."""
