"""The .deb, from install to removal, as an ordinary user of a clean Debian that has no Python."""

import json
import os
import shutil
import signal
import ssl
import subprocess
import sys
import time
from pathlib import Path

import pytest

HOME = "/home/Zoë O'Neil"
# In a mount namespace of its own, so that no mount outlives the command.
ENTER = """root=$1; shift
mount -t proc proc "$root/proc" && mount --rbind /dev "$root/dev" &&
mount --bind /tmp/.X11-unix "$root/tmp/.X11-unix" && exec chroot "$@"
"""
VOTES = "winner,loser\n" + "Ann,Bob\nBob,Cy\nAnn,Cy\n" * 9 + "Cy,Ann\n"


class Debian:
    def __init__(self, root, screen):
        self.root, self.screen = root, screen
        self.home = root / HOME[1:]
        self.runtime = self.home / ".local/share/noisescope/runtime"

    @property
    def site(self):
        return next(self.runtime.glob("env/lib/*/site-packages"))

    def start(self, *command, user="1000:1000", online=False, **variables):
        usual = {
            "HOME": HOME,
            "PATH": "/usr/sbin:/usr/bin",
            "LANG": "C.UTF-8",
            "DISPLAY": self.screen.name,
        }
        # This machine's certificates, in case its network signs with its own.
        usual |= {"SSL_CERT_FILE": "/tmp/certificates.pem", "DEBIAN_FRONTEND": "noninteractive"}
        settings = [f"{name}={value}" for name, value in (usual | variables).items()]
        namespaces = ["unshare", "--mount", *([] if online else ["--net"])]
        inside = [f"--userspec={user}", self.root, "env", "-i", "-C", HOME, *settings, *command]
        return subprocess.Popen(
            [*namespaces, "sh", "-c", ENTER, "sh", self.root, *inside],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, *command, status=0, **options):
        process = self.start(*command, **options)
        try:
            out, err = process.communicate(timeout=1500)
        finally:
            process.kill()
        assert process.returncode == status, out + err
        return out, err

    def install(self, package):
        shutil.copy(package, self.root / "tmp")
        apt = ["apt-get", "install", "-y", "--no-install-recommends"]
        self.run(*apt, f"/tmp/{package.name}", user="0:0", online=True)

    def probe(self, story, *files, **options):
        shutil.copy(Path(__file__).with_name("probe.py"), self.site)
        (self.site / "probe.pth").write_text("import probe\n")
        out, _ = self.run("noisescope", *files, PROBE=story, **options)
        for picture in self.home.glob("*.png"):
            shutil.move(
                picture,
                self.screen.pictures
                / f"{len(list(self.screen.pictures.iterdir()))}-{picture.name}",
            )
        return [json.loads(line) for line in out.splitlines()]

    def reach_window_and_quit(self, process):
        self.screen.press("Noisescope", "ctrl+q")
        _, err = process.communicate(timeout=30)
        assert process.returncode == 0, err
        return err


@pytest.fixture(scope="module")
def debian(scratch, screen):
    root = scratch / "debian"
    if clean := os.environ.get("NOISESCOPE_CLEAN_ROOT"):  # One that debootstrap made earlier.
        subprocess.run(["cp", "-a", clean, root], check=True)
    else:
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", root], check=True)
    for name in ("hosts", "resolv.conf"):
        shutil.copy(Path("/etc", name), root / "etc")
    trusted = ssl.get_default_verify_paths().cafile or "/etc/ssl/certs/ca-certificates.crt"
    shutil.copy(trusted, root / "tmp/certificates.pem")
    (root / "tmp/.X11-unix").mkdir()
    debian = Debian(root, screen)
    debian.home.mkdir()
    os.chown(debian.home, 1000, 1000)
    with (root / "etc/passwd").open("a") as users:
        users.write(f"zoe:x:1000:1000::{HOME}:/bin/sh\n")
    (debian.home / "votes à moi.csv").write_text(VOTES)
    debian.run("apt-get", "update", user="0:0", online=True)
    yield debian
    shutil.rmtree(root)


def test_it_installs_where_there_is_no_python(debian, build):
    assert not list(debian.root.glob("usr/bin/python*"))
    package = build("deb")
    print(f"{package.stat().st_size / 1e6:.1f} MB")
    debian.install(package)
    assert debian.run("dpkg", "--verify", "noisescope", user="0:0") == ("", "")


def test_the_desktop_knows_the_entry_and_the_file_type(debian, tmp_path):
    share = shutil.copytree(
        debian.root / "usr/share/mime/packages", tmp_path / "mime/packages"
    ).parents[1]
    entry = debian.root / "usr/share/applications/noisescope.desktop"
    assert subprocess.check_output(["desktop-file-validate", entry]) == b""
    (share / "applications").mkdir()
    shutil.copy(entry, share / "applications")
    subprocess.run(["update-mime-database", share / "mime"], check=True, capture_output=True)
    subprocess.run(["update-desktop-database", share / "applications"], check=True)
    assert "application/x-noisescope:*.noisescope" in (share / "mime/globs2").read_text()
    assert (
        "application/x-noisescope=noisescope.desktop"
        in (share / "applications/mimeinfo.cache").read_text()
    )
    assert (debian.root / "usr/share/icons/hicolor/scalable/apps/noisescope.svg").is_file()


def test_without_a_network_the_first_launch_says_so(debian, screen):
    _, err = debian.run("noisescope", "--version", status=1, UV_HTTP_RETRIES="0")
    assert "could not be reached" in err
    process = debian.start("noisescope", UV_HTTP_RETRIES="0")
    screen.wait_for("Noisescope could not be set up")
    time.sleep(0.5)
    screen.photograph("no-network")
    screen.press("Noisescope could not be set up", "Escape")
    assert process.wait(30) == 1


def test_a_launch_that_is_killed_half_way_is_finished_by_the_next(debian, screen):
    process = debian.start("noisescope", online=True)
    log = debian.runtime / "setup.log"
    screen.wait_until(lambda: "Downloaded numpy" in log.read_text(), "a first download")
    screen.photograph("first-launch")
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert not (debian.site / "scipy").exists()
    debian.reach_window_and_quit(debian.start("noisescope", online=True))
    assert log.read_text().count("Downloading numpy") == 1


def test_two_first_launches_at_once_download_once(debian):
    shutil.rmtree(debian.runtime)
    both = [
        debian.start("noisescope", "rank", "votes à moi.csv", "--json", online=True)
        for _ in range(2)
    ]
    said = [process.communicate(timeout=600) for process in both]
    assert [json.loads(out)["votes"] for out, _ in said] == [28, 28]
    assert sorted("Downloading" in err for _, err in said) == [False, True]


def test_the_first_launch_reaches_the_window_and_the_second_needs_no_network(debian, screen):
    shutil.rmtree(debian.runtime)
    for online in (True, False):
        began, process = time.monotonic(), debian.start("noisescope", online=online)
        screen.wait_for("Noisescope")
        print(f"{time.monotonic() - began:.1f} s to the window")
        debian.reach_window_and_quit(process)
    print(subprocess.check_output(["du", "-sm", debian.runtime], text=True))
    assert not (debian.site / "torch").exists()


def test_two_examples_run_without_torch_and_the_third_says_what_to_do(debian):
    ((outliers, judges, ood),) = debian.probe("examples")
    assert outliers.startswith("2 outliers")
    assert "judges" in judges
    assert "has not been downloaded yet" in ood


def test_a_file_is_passed_on_even_without_standard_streams(debian):
    ((tab, headline),) = debian.probe("opened", "votes à moi.csv")
    assert tab == "Judges"
    assert "Ann" in headline
    debian.reach_window_and_quit(debian.start("sh", "-c", "exec noisescope <&- >&- 2>&-"))


def test_a_workspace_opens_as_the_menu_entry_would_open_it(debian, screen):
    debian.probe("save")
    process = debian.start("noisescope", f"{HOME}/my notes.noisescope")
    screen.press("my notes.*Noisescope", "ctrl+q")
    assert process.wait(30) == 0


def test_a_deleted_file_is_repaired_and_nothing_else_is_downloaded(debian, screen):
    lost = debian.site / "scipy/optimize/__init__.py"
    lost.unlink()
    (debian.runtime / "setup.log").unlink()
    process = debian.start("noisescope", online=True)
    screen.wait_for("Repairing Noisescope")
    time.sleep(1)
    screen.photograph("repair")
    debian.reach_window_and_quit(process)
    assert lost.is_file()
    assert (debian.runtime / "setup.log").read_text().count("Downloading") == 1


def test_damage_that_only_shows_as_a_crash_is_repaired(debian):
    file = debian.site / "pyqtgraph/__init__.py"
    before, content = file.stat(), file.read_bytes()
    file.write_bytes(bytes(len(content)))
    os.utime(file, (before.st_atime, before.st_mtime - 5))
    debian.reach_window_and_quit(debian.start("noisescope", online=True))
    assert file.read_bytes() == content


def test_repair_finds_damage_that_hides_from_the_quick_check(debian):
    file = debian.site / "olefile/olefile.py"
    before, content = file.stat(), file.read_bytes()
    file.write_bytes(content.swapcase())
    os.utime(file, (before.st_atime, before.st_mtime))
    assert "--repair" in debian.run("noisescope", "--help")[0]
    assert file.read_bytes() != content
    debian.run("noisescope", "--repair", online=True)
    assert file.read_bytes() == content


def test_a_crash_of_another_kind_is_shown_and_bad_bytecode_does_not_last(debian, screen):
    compiled = next(debian.site.glob("pyqtgraph/__pycache__/__init__.*.pyc"))
    compiled.write_bytes(compiled.read_bytes()[:40])
    process = debian.start("noisescope")
    screen.wait_for("Noisescope has stopped")
    time.sleep(0.5)
    screen.photograph("crash")
    screen.press("Noisescope has stopped", "Return")
    assert process.wait(30) == 1
    debian.reach_window_and_quit(debian.start("noisescope"))


def test_a_folder_of_wheels_serves_without_a_network(debian, build, screen):
    wheels = build(
        "wheels",
        "--python",
        debian.site.parent.name.removeprefix("python"),
        "--without-torch",
        "deb",
    )
    shutil.move(wheels, debian.home / "clé USB #1")
    shutil.rmtree(debian.runtime)
    process = debian.start("noisescope", UV_HTTP_RETRIES="0")
    screen.press("Noisescope could not be set up", "Tab", "Return")
    title = "Choose the folder of Noisescope's packages"
    screen.press(title, "ctrl+slash")
    (debian.root / "home/stick").symlink_to(f"{HOME}/clé USB #1")  # xdotool types no accents.
    screen.xdotool("type", "/home/stick")
    screen.photograph("folder")
    screen.xdotool("key", "Return", "sleep", "0.5", "key", "Return")
    debian.reach_window_and_quit(process)

    shutil.rmtree(debian.site / "numpy")  # The folder is remembered, for a repair.
    assert debian.run("noisescope", "--version")[0].startswith("Noisescope ")
    _, err = debian.run("noisescope", "--get-torch", status=1, NOISESCOPE_WHEELS="clé USB #1")
    assert f"The folder {HOME}/clé USB #1 does not hold" in err


def test_the_offer_names_a_failure_and_stays(debian):
    offer, _ = debian.probe("download", UV_HTTP_RETRIES="0")
    assert "about 0.2 GB" in offer["reason"]
    assert "could not be reached" in offer["problem"]
    assert offer["shown"]


def test_one_button_brings_torch_and_all_three_examples_run_with_no_restart(debian):
    build = os.environ.get("NOISESCOPE_TORCH", "index")
    offer, headlines = debian.probe("download", online=True, NOISESCOPE_TORCH=build)
    assert (offer["problem"], offer["shown"]) == ("", False)
    assert len(offer["shares"]) > 5
    assert offer["shares"] == sorted(offer["shares"])
    assert [line.split()[0] for line in headlines] == ["2", "4", "To"]
    print(offer["shares"], subprocess.check_output(["du", "-sm", debian.runtime], text=True))


def test_damaged_torch_delays_nobody_and_is_mended_from_a_folder(debian):
    (debian.site / "torchvision/__init__.py").unlink()
    assert debian.run("noisescope", "--version")[1] == ""
    lock = debian.root / "usr/lib/noisescope/torch.txt"
    python = debian.site.parent.name.removeprefix("python")
    fetch = [
        "download",
        "--no-deps",
        "--python-version",
        python,
        "--constraint",
        lock,
        "torchvision",
    ]
    subprocess.run(
        [sys.executable, "-m", "pip", "-q", *fetch, "--dest", debian.home / "spare"], check=True
    )
    offer, headlines = debian.probe("download", NOISESCOPE_WHEELS="spare")
    assert "repair" in offer["heading"]
    assert (debian.site / "torchvision/__init__.py").is_file()
    assert headlines[2].startswith("To")


def test_an_upgrade_changes_only_what_differs_and_keeps_torch(
    debian, build, later_checkout, screen
):
    debian.install(build("deb", checkout=later_checkout, DPKG_DEB_COMPRESSOR_LEVEL="0"))
    (debian.runtime / "setup.log").unlink()
    process = debian.start("noisescope", online=True)
    screen.wait_for("Updating Noisescope")
    debian.reach_window_and_quit(process)
    assert "Downloading" not in (debian.runtime / "setup.log").read_text()
    assert (debian.site / "six.py").is_file()
    assert not (debian.site / "hf_xet").exists()
    began = time.monotonic()
    assert debian.run("noisescope", "--version") == ("Noisescope 99.0\n", "")
    print(f"{time.monotonic() - began:.1f} s for --version, with torch's files to check")
    assert debian.probe("examples")[0][2].startswith("To")


def test_removal_takes_the_downloads_and_leaves_the_users_files(debian):
    settings = debian.home / ".config/noisescope/readings.json"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text("{}")
    debian.run("apt-get", "remove", "-y", "noisescope", user="0:0")
    assert list((debian.root / "usr").rglob("*noisescope*")) == []
    assert not debian.runtime.exists()
    assert (debian.home / "votes à moi.csv").read_text() == VOTES
    assert settings.read_text() == "{}"
