"""Images in users' own files: on the wire, in the run folder, when they are bad, and in load tests."""

import base64
import hashlib
import io
import json

import pyarrow
import pytest
from aiohttp import web
from PIL import Image
from pyarrow import parquet
from support.pictures import data_url, images_in, picture
from support.server import Server

CHAT = ("--models", "vllm_api_general_chat")
PNG, JPEG = picture(1), picture(2, "JPEG")
WEB = "http://127.0.0.1:9/never-fetched.png"


def own_file(bench, *rows, name="data/q.jsonl"):
    path = bench.write(name, "\n".join(json.dumps(dict(question="What?", answer="cat") | row) for row in rows))
    (path.parent / "a.png").write_bytes(PNG)
    (path.parent / "b 1.jpg").write_bytes(JPEG)
    return "--custom-dataset-path", path


def user(*parts):
    return [dict(role="user", content=list(parts))]


def test_every_way_to_give_an_image_sends_its_bytes_in_order(bench, serve):
    blocks = dict(type="image", source=dict(type="base64", media_type="image/png", data=base64.b64encode(PNG).decode()))
    cases = [
        (dict(image="a.png"), [PNG]),
        (dict(image=data_url(JPEG, "png")), [JPEG]),
        (dict(images=["b 1.jpg", "a.png"]), [JPEG, PNG]),
        (dict(images="a.png; b 1.jpg", question="Is <image 2> in <image 1>?"), [JPEG, PNG]),
        (
            dict(messages=user(dict(type="text", text="See"), dict(type="image_url", image_url=dict(url="a.png")))),
            [PNG],
        ),
        (dict(messages=user(blocks, dict(type="input_image", image_url="file://b%201.jpg"))), [PNG, JPEG]),
        (dict(image=""), []),
        (dict(images='"a.png"，"b 1.jpg"'), [PNG, JPEG]),
        (dict(images=f"a.png; file://b%201.jpg, {data_url(PNG)}"), [PNG, JPEG, PNG]),
        (dict(image_1="a.png", image_2=None, image_3="b 1.jpg", question="Is <image 3> in <image 1>?"), [JPEG, PNG]),
        (dict(image_urls=f"{data_url(PNG)}; {data_url(JPEG)}"), [PNG, JPEG]),
    ]
    server = serve(lambda asked: "cat")
    run = bench(*CHAT, "--url", server.url, "--batch-size", 1, *own_file(bench, *(row for row, _ in cases)))
    assert list(map(images_in, server.asked)) == [sent for _, sent in cases]
    assert server.asked[1].prompt[0]["image_url"]["url"] == data_url(JPEG, "jpeg")  # the type comes from the bytes
    names = {f"{hashlib.sha256(data).hexdigest()}.{kind}": data for data, kind in ((PNG, "png"), (JPEG, "jpeg"))}
    assert {path.name: path.read_bytes() for path in (run.folder / "blobs").iterdir()} == names
    assert run.predictions()[0]["origin_prompt"][0]["prompt"][0] == {"type": "image", "file": next(iter(names))}
    assert "not sent" not in run.stderr and run.row()["value"] == 100


def test_bare_marks_take_the_images_in_order_and_a_mark_needs_its_image(bench, serve):
    server = serve(lambda asked: "cat")
    bench(
        *CHAT, "--url", server.url, *own_file(bench, dict(question="Is <image> in <image>?", images=f"{WEB}, {WEB}2"))
    )
    sent = [part.get("text") or part["image_url"]["url"] for part in server.asked[0].prompt]
    assert sent == ["Question: Is ", WEB, " in ", f"{WEB}2", "?\nAnswer: "]
    for images in ("a.png", ""):
        refusal = bench(*CHAT, *own_file(bench, dict(question="What is <image 2>?", image=images)), status=2).stderr
        assert "row 1" in refusal and "<image 2>" in refusal


def test_parquet_bytes_and_a_format_that_services_lack(bench, serve):
    images = [dict(bytes=PNG, path=None), dict(bytes=picture(7, "BMP"), path="x.bmp"), None]
    parquet.write_table(
        pyarrow.table(dict(question=list("xyz"), image=images, answer=["cat"] * 3)), bench.folder / "q.parquet"
    )
    server = serve()
    bench(*CHAT, "--url", server.url, "--batch-size", 1, "--custom-dataset-path", "q.parquet")
    first, (converted,), none = map(images_in, server.asked)
    shown = Image.open(io.BytesIO(converted))
    assert (first, none, shown.format, shown.getpixel((0, 0))) == ([PNG], [], "PNG", (0, 0, 7))


def test_an_answer_counts_while_its_image_is_the_same_wherever_it_lies(bench, serve):
    server = serve()
    words = (*CHAT, "--url", server.url)
    bench(*words, *own_file(bench, dict(image="a.png"), dict(image="b 1.jpg")))
    moved = own_file(bench, dict(image=data_url(PNG)), dict(image="b 1.jpg"), name="moved/q.jsonl")
    (bench.folder / "moved/b 1.jpg").write_bytes(picture(9))
    bench(*words, *moved, "--reuse")
    assert list(map(images_in, server.asked[2:])) == [[picture(9)]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no image at"), (b"", "usual formats"), (PNG[:-20], "cannot be read"), (JPEG[:-9], "cannot be read")],
)
def test_a_bad_image_is_an_error_before_any_request(bench, serve, content, cause):
    server, file = serve(), own_file(bench, dict(image="a.png"), dict(image="bad.png"))
    if content is not None:
        (bench.folder / "data/bad.png").write_bytes(content)
    error = bench(*CHAT, "--url", server.url, *file, status=2).stderr
    assert "row 2" in error and "bad.png" in error and cause in error and not server.asked


def test_a_back_end_that_takes_no_images_is_refused(bench, serve):
    server, file = serve(), own_file(bench, dict(image=""), dict(image="a.png"))
    assert "images" in bench("--models", "vllm_api_general", "--url", server.url, *file, status=2).stderr
    system = dict(role="system", content=[dict(type="image", image="a.png")])
    file = own_file(bench, dict(messages=[system, dict(role="user", content="What?")]))
    assert "system" in bench(*CHAT, "--url", server.url, *file, status=2).stderr
    assert not server.asked


def test_anthropic_and_responses_get_their_own_forms(bench, serve):
    replies = {
        "AnthropicChat": {"content": [{"type": "text", "text": "cat"}], "stop_reason": "end_turn"},
        "OpenAIResponses": {"status": "completed", "output": [{"type": "message", "content": [{"text": "cat"}]}]},
    }
    bodies, file = {}, own_file(bench, dict(images=["a.png", WEB]))
    for kind, reply in replies.items():
        server = serve(lambda asked, reply=reply: web.json_response(reply))
        bench.write("m.py", f"models = [dict(type='{kind}', abbr='m', model='m', url='{server.url}')]")
        bench("--models", "m.py", *file)
        bodies[kind] = server.bodies[0]
    assert [block.get("source") for block in bodies["AnthropicChat"]["messages"][0]["content"]] == [
        {"type": "base64", "media_type": "image/png", "data": base64.b64encode(PNG).decode()},
        {"type": "url", "url": WEB},
        None,
    ]
    assert [(part["type"], part.get("image_url")) for part in bodies["OpenAIResponses"]["input"][0]["content"]] == [
        ("input_image", data_url(PNG)),
        ("input_image", WEB),
        ("input_text", None),
    ]


def test_a_load_test_makes_up_new_images_for_every_request(bench, serve):
    server = serve()
    words = ("--mode", "perf", "--datasets", "synthetic_gen", "--num-prompts", 2, "--repeats", 2, "--input-len", 8)
    bench(*CHAT, "--url", server.url, *words, "--image-size", "64x48", "--num-images", 3)
    shown = [Image.open(io.BytesIO(data)) for asked in server.asked for data in images_in(asked)]
    assert len(shown) == 3 * len(server.asked) >= 12 and {image.size for image in shown} == {(64, 48)}
    assert len({image.convert("RGB").tobytes() for image in shown}) == len(shown)


def test_webp_goes_as_it_is_but_to_llama_server(bench, serve):
    class Llama(Server):
        async def _handle(self, request):
            if request.path.endswith("/models"):
                return web.json_response({"data": [{"id": "m", "owned_by": "llamacpp"}]})
            return await super()._handle(request)

    file, servers = own_file(bench, dict(image=data_url(picture(3, "WEBP")))), [serve(), Llama()]
    for server in servers:
        bench(*CHAT, "--url", server.url, *file)
    servers[1].stop()
    assert [Image.open(io.BytesIO(images_in(server.asked[-1])[0])).format for server in servers] == ["WEBP", "PNG"]


def test_a_dry_run_does_not_print_an_image_whole(bench):
    shown = bench(*CHAT, *own_file(bench, dict(image="b 1.jpg")), "--dry-run").stdout
    assert "characters of base64" in shown and data_url(JPEG, "jpeg") not in shown


@pytest.mark.parametrize("cell", ["a.png", ["a.png"], data_url(PNG, "png")], ids=["path", "list", "data"])
def test_images_under_an_unknown_name_are_not_left_out(bench, serve, cell):
    server = serve(lambda asked: "cat")
    words = (*CHAT, "--url", server.url, "--batch-size", 1, *own_file(bench, dict(file_name=""), dict(file_name=cell)))
    assert "--custom-dataset-columns images=file_name" in bench(*words, status=2).stderr and not server.asked
    bench(*words, "--custom-dataset-columns", "images=file_name")
    assert list(map(images_in, server.asked)) == [[], [PNG]]
