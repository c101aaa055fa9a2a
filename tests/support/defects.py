"""Surfaces with small flaws whose places are known."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

SIDE = 224


def surface(kind, rng):
    """Woven cloth, or wood with a wandering grain. Each is lit and shifted in its own way."""
    down, across = np.mgrid[:SIDE, :SIDE]
    drift = gaussian_filter(rng.normal(size=(SIDE, SIDE)), 20) * 150
    if kind == "cloth":
        shifts = rng.uniform(0, 7, 2)
        pattern = np.sin(across / 1.9 + shifts[0] + drift / 4) * np.sin(down / 1.9 + shifts[1])
        colour = (110, 125, 160)
    else:
        pattern = (
            np.sin(down / 2.5 + drift) + gaussian_filter(rng.normal(size=down.shape), (1, 9)) * 6
        )
        pattern, colour = pattern / 2, (165, 120, 75)
    grey = 28 * pattern + rng.normal(0, 5, down.shape) + rng.normal(0, 8)
    return Image.fromarray(np.clip(grey[..., None] + colour, 0, 255).astype(np.uint8))


def flawed(image, rng):
    """With a scratch or a spot on under 0.3% of it, and the mask of that."""
    mask, (x, y) = Image.new("L", image.size), rng.uniform(0.1, 0.9, 2) * image.size
    if rng.random() < 0.5:
        angle, half = rng.uniform(0, np.pi), rng.uniform(10, 20)
        dx, dy = half * np.cos(angle), half * np.sin(angle)
        ImageDraw.Draw(mask).line((x - dx, y - dy, x + dx, y + dy), 255, 2)
    else:
        ImageDraw.Draw(mask).circle((x, y), rng.uniform(3, 6), 255)
    change = rng.choice([-70, 70]) * (np.asarray(mask)[..., None] > 0)
    pixels = np.clip(np.asarray(image) + change, 0, 255).astype(np.uint8)
    return Image.fromarray(pixels), np.asarray(mask) > 0


def write_defects(root, make, familiar, sound, faulty):
    """The folders "good" and "new", and each faulty file's mask by its name."""
    rng, masks = np.random.default_rng(0), {}
    for folder in ("good", "new"):
        (root / folder).mkdir(parents=True)
    for number in range(familiar):
        make(rng).save(root / "good" / f"{number}.png")
    for number in range(sound + faulty):
        image, name = make(rng), f"{number}.png"
        if number >= sound:
            image, masks[name] = flawed(image, rng)
        image.save(root / "new" / name)
    return masks


def peak_is_on(heat, mask):
    """Whether the hottest patch holds a pixel of the flaw."""
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    height, width = np.divide(mask.shape, heat.shape)
    down, across = np.nonzero(mask)
    return bool(np.any((down // height == row) & (across // width == column)))
