"""The one loader: it proposes a Schema for each file, builds from that, and checks the result."""
