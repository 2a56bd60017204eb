"""The nouns that every part shares: tables, options, schemas, predictions, notes and questions."""
