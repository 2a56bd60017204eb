"""All that a person chose."""
