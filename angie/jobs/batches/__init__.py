"""Runs one job over many inputs, on threads or on a cluster."""
