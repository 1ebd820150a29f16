"""`python app.py` serves the dashboard; `app:server` is the entry for other WSGI servers."""

import sys

from dgm.cli import main
from dgm.web.app import create_app

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
else:
    server = create_app().server
