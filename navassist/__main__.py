"""`python -m navassist`."""

from navassist.cli.main import main

if __name__ == "__main__":
    main()
