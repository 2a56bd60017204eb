"""`python -m cutline` is the `cutline` command."""

from cutline.cli.main import main

raise SystemExit(main())
