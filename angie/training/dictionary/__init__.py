"""Makes a model from a pronouncing dictionary: its grammar, morphs, lexicon and columns."""
