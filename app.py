"""`python app.py` serves the dashboard; `app:server` is the entry for other WSGI servers."""

import sys

if __name__ == "__main__":
    from dgm.cli import main

    main(["serve", *sys.argv[1:]])
elif __name__ != "__mp_main__":  # as which a helper process imports this file, and it needs none of this
    from dgm.web.app import create_app

    server = create_app().server
