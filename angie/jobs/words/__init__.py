"""From typed words to pronunciations, with their morphs and syllables."""
