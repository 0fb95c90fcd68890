"""Small images for tests, and what a server received of them."""

import base64
import io

from PIL import Image


def picture(number=0, format="PNG"):
    """A different image for each number."""
    Image.new("RGB", (8, 8), tuple(number.to_bytes(3, "big"))).save(file := io.BytesIO(), format)
    return file.getvalue()


def data_url(data, kind="png"):
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def images_in(asked):
    """The bytes of each image in the last message."""
    urls = [part["image_url"]["url"] for part in asked.prompt if isinstance(part, dict) and "image_url" in part]
    return [base64.b64decode(url.partition(",")[2]) for url in urls]


def number_in(asked):
    """The number that the first image was made from."""
    return int.from_bytes(bytes(Image.open(io.BytesIO(images_in(asked)[0])).getpixel((0, 0))), "big")
