#!/usr/bin/env python
from csassist.cli import main

if __name__ == "__main__":
    main()
