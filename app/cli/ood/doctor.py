"""`noisescope doctor`: the versions and the device, and whether it gives the CPU's answers."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from noisescope.app.cli.output import Output
from noisescope.engine.ood.data.request import DEVICES
from noisescope.engine.ood.reports.doctor import diagnose
from noisescope.engine.progress import Progress


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="the one to check")


def run(arguments: Namespace, progress: Progress) -> Output:
    found = diagnose(arguments.device, progress)
    return Output({"passed": found.passed, **asdict(found)}, [found.text], [])
