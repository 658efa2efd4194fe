"""Trains both front ends from transcribed audio, starting from nothing."""

COPIES, EPOCHS = 3, 10  # the defaults, and the shipped model's
