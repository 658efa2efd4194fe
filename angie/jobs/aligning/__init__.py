"""The parts of alignment; `angie.jobs.align` puts them together."""
