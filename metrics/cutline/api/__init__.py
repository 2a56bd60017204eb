"""The public functions. Each hands its keywords, as `locals()`, to the one loader."""
