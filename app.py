"""`python app.py` serves the dashboard; `app:server` is the entry for other WSGI servers."""

import sys

from dgm.cli import main
from dgm.web.app import create_app

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
elif __name__ != "__mp_main__":  # as which a helper process imports this file
    server = create_app().server
