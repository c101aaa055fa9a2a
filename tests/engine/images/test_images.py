from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing, open_images
from noisescope.engine.images.decoding import decode


def test_every_awkward_image_decodes(data):
    images = open_images(data / "images")
    assert len(images) == 192
    assert {images.picture(index, 64).mode for index in range(192)} == {"L", "RGB"}


def test_exif_orientations_come_out_upright(data):
    small = Preprocessing(16, 24, crop=1)
    first, *others = (
        small.pixels(decode(path, 64)).astype(int)
        for path in sorted((data / "images" / "exif").glob("*.jpg"))
    )
    assert max(np.abs(other - first).mean() for other in others) < 4


def test_sixteen_bit_grey_does_not_turn_white(tmp_path):
    Image.fromarray(np.full((4, 4), 32896, np.uint16)).save(tmp_path / "deep.png")
    assert np.asarray(decode(tmp_path / "deep.png", 4)).max() == 128


def test_preprocessing_equals_torchvisions():
    from torchvision import transforms

    rng = np.random.default_rng(0)
    peer = transforms.Compose(
        [transforms.Resize(235, transforms.InterpolationMode.BICUBIC), transforms.CenterCrop(224)]
    )
    for shape in ((301, 500, 3), (640, 333, 3)):
        image = Image.fromarray(rng.integers(256, size=shape, dtype=np.uint8))
        assert np.array_equal(
            Preprocessing(crop=0.95, interpolation="bicubic").pixels(image), np.asarray(peer(image))
        )


def test_folders_give_classes_and_pass_over_other_files(tmp_path, write):
    for name in ("cat/a.PNG", "cat/deep/b.png", "dog/c.png", "dog/.hidden.png", "dog/notes.txt"):
        write(b"", f"set/{name}")
    (tmp_path / "set" / "dog" / "loop").symlink_to(tmp_path / "set")
    assert open_images(tmp_path / "set").labels.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    "pixels",
    [np.full((2, 5, 6, 3), 51, np.uint8), np.full((2, 3, 5, 6), 0.2), np.full((2, 5, 6), 51)],
)
def test_arrays_in_any_usual_layout(tmp_path, pixels):
    np.savez(tmp_path / "set.npz", images=pixels)
    picture = open_images(tmp_path / "set.npz").picture(1, 8)
    assert (picture.size, np.asarray(picture).max()) == ((6, 5), 51)


def test_bad_sets_are_explained(tmp_path, write):
    np.savez(tmp_path / "normalised.npz", x=-np.ones((2, 4, 4)))
    np.savez(tmp_path / "other.npz", weights=np.ones(3))
    write("text", "empty/notes.txt")
    write("text", "broken.npz")
    causes = {
        "normalised.npz": "normalised already",
        "other.npz": "called “x”",
        "empty": "holds no images",
        "gone": "not found",
        "broken.npz": "damaged",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            open_images(tmp_path / name)


def test_a_phones_photo_opens_upright():
    """The file is 96 wide, red on the left and blue on the right, and marked to turn clockwise."""
    images = open_images(Path(__file__).parent)
    pixels = np.asarray(images.picture(0, 64))
    assert pixels.shape == (96, 64, 3)
    assert (pixels[8, 32].argmax(), pixels[88, 32].argmax()) == (0, 2)


def test_a_list_past_the_limit_is_refused_without_being_read(tmp_path):
    with (path := tmp_path / "all.txt").open("wb") as file:
        file.write(b"a.png 0\n")
        file.truncate(201 * 10**6)
    with pytest.raises(InputError, match=r"all\.txt is over 200 MB"):
        open_images(path)
