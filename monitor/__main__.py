"""`python -m monitor` is the `seqmon` command."""

from monitor.cli.main import main

main()
