"""What every installer starts: it completes the user's own environment, then runs Noisescope.

It runs before anything has been downloaded, so it uses the standard library alone.
"""
