"""`python -m slqa`, which is also how `torchrun -m slqa train` starts."""

import sys

from slqa.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
