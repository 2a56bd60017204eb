"""From scores to decisions: a rule, its file, and the same rule as SQL or Python."""
