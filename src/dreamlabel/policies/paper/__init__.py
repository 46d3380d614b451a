"""The published learned policies: ALIL, PAL, and wake and dream. Only `network` imports torch."""
