from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sklearn.decomposition import NMF

from noisescope.engine.errors import InputError
from noisescope.engine.progress import Cancelled, Progress
from noisescope.engine.regression.nmf import Damage, ImageScene, Pictures, compare, read_pictures
from noisescope.engine.regression.nmf.faces import drawn_faces
from noisescope.engine.regression.nmf.factors import factorise
from noisescope.engine.regression.nmf.weighting import WEIGHTINGS
from noisescope.resources import OOD_EXAMPLE

# L2, L1, Cauchy and Welsch on the ORL faces, from an independent implementation; and the most that
# truncated Cauchy may have, where the mean face would have 0.3.
KNOWN = {
    Damage(0): (0.141, 0.175, 0.194, 0.203, 0.21),
    Damage(0, 0.4): (0.323, 0.202, 0.182, 0.219, 0.22),
    Damage(8): (0.343, 0.283, 0.198, 0.173, 0.21),
    Damage(12): (0.497, 0.483, 0.450, 0.412, 0.24),
}


@pytest.mark.slow
@pytest.mark.parametrize("damage", KNOWN, ids=str)
def test_errors_on_real_faces(data, damage):
    comparison = compare(ImageScene(read_pictures(data / "faces" / "orl_28x23.npz"), damage))
    assert (
        np.array([*comparison.errors.values()])
        <= np.array(KNOWN[damage]) + np.array([0.015] * 4 + [0])
    ).all()
    for factors in comparison.factors.values():
        assert min(factors.codes.min(), factors.parts.min(), factors.weights.min()) >= 0


@pytest.fixture
def low_rank():
    rng = np.random.default_rng(0)
    images = rng.random((60, 4)) @ rng.random((4, 100)) ** 3
    return (images / images.max()).astype(np.float32)


def test_plain_nmf_fits_as_closely_as_scikit_learns(low_rank):
    images = low_rank + np.random.default_rng(1).uniform(0, 0.1, low_rank.shape).astype(np.float32)
    peer = NMF(4, init="nndsvda", max_iter=5000, random_state=0).fit(images)
    ours = factorise(images, WEIGHTINGS["l2"], 4, lambda _: None)
    assert np.linalg.norm(images - ours.rebuilt) == pytest.approx(
        peer.reconstruction_err_, rel=0.02
    )


# Truncated Cauchy also cuts off good pixels, so it gains least where the damage is light.
@pytest.mark.parametrize(
    ("key", "gain"), [("l1", 3), ("cauchy", 3), ("welsch", 3), ("truncated", 1.5)]
)
def test_robust_nmf_comes_closer_to_a_planted_matrix_than_scikit_learns(low_rank, key, gain):
    spoiled = np.where(np.random.default_rng(1).random(low_rank.shape) < 0.1, 1, low_rank)
    peer = NMF(4, init="nndsvda", max_iter=5000, random_state=0)
    theirs = peer.fit_transform(spoiled) @ peer.components_
    ours = factorise(spoiled, WEIGHTINGS[key], 4, lambda _: None).rebuilt
    assert np.abs(ours - low_rank).mean() < np.abs(theirs - low_rank).mean() / gain


def test_the_unweighted_updates_are_the_weighted_ones_with_every_weight_1():
    images = np.random.default_rng(0).random((12, 30), np.float32)
    ones = replace(WEIGHTINGS["l2"], start=lambda: lambda errors, _: np.ones_like(errors))
    quick, general = (
        factorise(images, each, 3, lambda _: None) for each in (WEIGHTINGS["l2"], ones)
    )
    assert quick.rebuilt == pytest.approx(general.rebuilt, abs=1e-4)
    assert np.array_equal(quick.weights, general.weights)


def test_damage_is_what_it_says():
    grey = np.full((50, 20, 30), 0.5, np.float32)
    assert ((Damage(7).done_to(grey) == 1).sum(axis=(1, 2)) == 49).all()
    speckled = Damage(0, 0.4).done_to(grey)
    assert [np.mean(speckled == level) for level in (0, 1)] == pytest.approx([0.2, 0.2], abs=0.01)


@pytest.mark.parametrize("background", [0, 1])
def test_a_flat_background_does_not_collapse_the_scale(background):
    garments = np.load(OOD_EXAMPLE / "garments.npz")["x"][:60, ::2, ::2] / np.float32(255)
    garments = np.pad(garments, ((0, 0), (4, 4), (4, 4)))
    comparison = compare(ImageScene(Pictures("", abs(background - garments)), Damage(0), 10))
    assert comparison.factors["cauchy"].weights[garments.reshape(60, -1) > 0.1].mean() > 0.35
    assert max(comparison.errors.values()) < 1


@pytest.mark.parametrize("pixels", [np.ones((2, 1, 1)), np.eye(3)[None].repeat(2, 0)])
@pytest.mark.parametrize("damage", [Damage(0), Damage(9, 0.7)])
def test_degenerate_images_give_finite_errors(pixels, damage):
    errors = compare(ImageScene(Pictures("", pixels.astype(np.float32)), damage, 5)).errors
    assert np.isfinite([*errors.values()]).all()


def test_a_folder_of_mixed_images(tmp_path):
    for name, size in (("a.png", (200, 100)), ("b.JPG", (200, 100)), ("c.png", (30, 90))):
        Image.new("RGB", size, (128, 128, 128)).save(tmp_path / name)
    (tmp_path / "d.png").write_bytes(b"no")
    pictures = read_pictures(tmp_path)
    assert pictures.pixels == pytest.approx(np.full((3, 25, 50), 128 / 255))
    assert pictures.notes == (
        "Skipped d.png. It is damaged, or not an image.",
        "Cropped and resized the images to 50×25 grey pixels.",
    )


@pytest.mark.parametrize(("count", "cause"), [(1, "1 readable image"), (3, "is black")])
def test_unusable_sets_are_explained(tmp_path, count, cause):
    np.savez(tmp_path / "set.npz", x=np.zeros((count, 5, 5)))
    with pytest.raises(InputError, match=cause):
        read_pictures(tmp_path / "set.npz")


def test_it_can_be_cancelled():
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        compare(ImageScene(drawn_faces()), progress)
