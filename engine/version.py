"""This release's number."""


def version() -> str:
    from importlib import metadata  # Late, to start quickly.

    return metadata.version("noisescope")
