import sys

from noisescope.app.main import main

sys.exit(main())
