"""What the configs of benchmarks with images share."""

from ais_bench.benchmark.openicl.icl_image_template import ImagePromptTemplate
from ais_bench.benchmark.openicl.icl_inferencer import GenInferencer
from ais_bench.benchmark.openicl.icl_mm_prompt_template import MMPromptTemplate
from ais_bench.benchmark.openicl.icl_retriever import ZeroRetriever


def showing_images(prompt: str, place: str = "marks", begin=()) -> dict:
    """An `infer_cfg`. The row's images go at their marks, or "before" or "after" the text."""
    template = dict(begin=list(begin), round=[dict(role="HUMAN", prompt=prompt)])
    return dict(
        prompt_template=dict(type=ImagePromptTemplate, template=template, place=place),
        retriever=dict(type=ZeroRetriever),
        inferencer=dict(type=GenInferencer),
    )


def as_aisbench() -> dict:
    """An `infer_cfg` in which an image replaces every one of its marks."""
    parts = dict(text=dict(type="text", text="{question}"), image=dict(type="image_url", image_url=dict(url="{image}")))
    template = dict(round=[dict(role="HUMAN", prompt_mm=parts)])
    return dict(showing_images(""), prompt_template=dict(type=MMPromptTemplate, template=template))
