"""What stands around the pages: guards, routes and start-up."""
