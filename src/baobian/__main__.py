"""`python -m baobian`, which is also how `torchrun -m baobian train` starts it."""

from baobian.cli import main

if __name__ == "__main__":
    main()
