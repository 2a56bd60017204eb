"""Each kind of predictions, behind the one `Predictions` interface."""
