"""Parses strings of phonemes or phones."""
