"""Trains letter-to-sound and sound-to-letter."""
