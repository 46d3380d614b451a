"""Sentences spelt in 4 x 4 letter images, for the letters experiment."""

import re
from pathlib import Path
from string import ascii_uppercase

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dreamlabel import DreamlabelError
from dreamlabel.formats import ReadOptions, read

ALPHABET = list(ascii_uppercase)
SHORTEST, LONGEST = 20, 80  # letters in a usable sentence
SIDE, DRAWN_SIZE = 4, 64  # pixels

# Files that come with matplotlib.
FONTS = {
    "sans": "DejaVuSans.ttf",
    "bold oblique": "DejaVuSans-BoldOblique.ttf",
    "bold serif": "DejaVuSerif-Bold.ttf",
    "italic": "STIXGeneralItalic.ttf",
    "typewriter": "cmtt10.ttf",
    "calligraphic": "cmsy10.ttf",
}


def read_sentences(path: Path, needed: int) -> list[str]:
    """The file's different usable texts, in capitals. All but A to Z goes: blanks would be too easy."""
    records = read(path, None, ReadOptions(label="none"))
    spelt = (re.sub("[^A-Z]", "", record.item.text.upper()) for record in records)
    usable = list(dict.fromkeys(text for text in spelt if SHORTEST <= len(text) <= LONGEST))
    if len(usable) < needed:
        raise DreamlabelError(
            f"{path.name}: {needed:,} different sentences of {SHORTEST} to {LONGEST} letters from A to Z "
            f"are needed, but it has {len(usable):,}. Give a longer file, or a lower --sentences."
        )
    return usable


def draw_letter(letter: str, font_file: str) -> Image.Image:
    """Cropped to the ink, and padded to a square."""
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", font_file), DRAWN_SIZE)
    canvas = Image.new("L", (3 * DRAWN_SIZE, 3 * DRAWN_SIZE))
    ImageDraw.Draw(canvas).text((DRAWN_SIZE, 2 * DRAWN_SIZE), letter, fill=255, font=font, anchor="ls")
    ink = canvas.crop(canvas.getbbox())
    side = max(ink.size)
    square = Image.new("L", (side, side))
    square.paste(ink, ((side - ink.width) // 2, (side - ink.height) // 2))
    return square


def letter_images() -> np.ndarray:
    """(fonts, letters, 16): the share of each pixel that is ink."""
    shrunk = [
        [draw_letter(letter, file).resize((SIDE, SIDE), Image.Resampling.BOX) for letter in ALPHABET]
        for file in FONTS.values()
    ]
    return np.array([[np.ravel(image) for image in font] for font in shrunk]) / 255


def spell(sentence: str, images: np.ndarray, noise: float, rng: np.random.Generator) -> np.ndarray:
    """(letters, 16), each letter in a font drawn at random."""
    pixels = images[rng.integers(len(images), size=len(sentence)), list(map(ALPHABET.index, sentence))]
    return pixels + rng.normal(0, noise, pixels.shape)
