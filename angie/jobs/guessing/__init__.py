"""Guesses the phonemes of a spelling, and the spelling of phonemes."""
