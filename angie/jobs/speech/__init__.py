"""What the audio jobs share: from a recording through its phone graph to timed words."""
