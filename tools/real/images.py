"""A real vision model answers questions on drawn images, and fails them once the images are swapped."""

import argparse
import json
import sys
from pathlib import Path

from PIL import Image, ImageDraw

from .lab import Lab
from .servers import free_port, serving

_COLOURS = ("red", "green", "blue", "yellow", "purple", "orange")
_QUESTION = "What color is the shape? Answer with one word."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vision-checkpoint", type=Path, help="the files of HuggingFaceTB/SmolVLM-256M-Instruct")


def _without_tiles(checkpoint: Path, folder: Path) -> Path:
    """Cutting each image into tiles would take 17 times as long."""
    folder.mkdir()
    for file in filter(Path.is_file, checkpoint.absolute().iterdir()):
        (folder / file.name).symlink_to(file)
    (settings := folder / "preprocessor_config.json").unlink()
    settings.write_text(
        json.dumps(json.loads((checkpoint / settings.name).read_text()) | {"do_image_splitting": False})
    )
    return folder


def check_colours_on_transformers_serve(lab: Lab) -> None:
    model = _without_tiles(lab.need("--vision-checkpoint"), lab.folder / "vlm")
    names = [f"{colour}.{'png' if number % 2 else 'jpg'}" for number, colour in enumerate(_COLOURS)]
    for number, (colour, name) in enumerate(zip(_COLOURS, names, strict=True)):
        pen = ImageDraw.Draw(picture := Image.new("RGB", (256, 256), "white"))
        (pen.ellipse if number < 3 else pen.rectangle)((48, 48, 208, 208), colour)
        picture.save(lab.folder / name)
    port, right = free_port(), {}
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--host", "127.0.0.1", "--port", port]
    with serving(lab, [*command, "--device", "cpu", "--dtype", "float32"], port, env={"OMP_NUM_THREADS": "1"}) as url:
        for kind, images in (("own", names), ("swapped", names[1:] + names[:1])):
            rows = [f"{_QUESTION},{image},{colour}\n" for image, colour in zip(images, _COLOURS, strict=True)]
            (file := lab.folder / f"{kind}.csv").write_text("".join(["question,image,answer\n", *rows]))
            flags = ["--url", url, "--model-name", model, "--batch-size", 1, "--max-out-len", 8]
            run = lab.bench(*flags, "--custom-dataset-path", file)
            lab.expect(run.status == 0, f"the run with the {kind} images is complete", run.output)
            marks = b"".join(path.read_bytes() for path in run.work_dir.glob("*/grades/*/*.jsonl")).splitlines()
            right[kind] = sum(json.loads(mark)["outcome"] == "correct" for mark in marks)
    lab.expect(right["own"] >= 5, f"it names {right['own']} of 6 colours")
    lab.expect(right["swapped"] <= 1, f"with the images swapped, it names {right['swapped']} of 6")
