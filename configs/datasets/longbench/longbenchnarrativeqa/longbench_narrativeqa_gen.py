"""LongBench's narrativeqa, by AISBench's name for it, and with its slightly different prompt."""

from mmengine.config import read_base

with read_base():
    from .._longbench import longbench_entry

PROMPT = "You are given a story, which can be either a novel or a movie script, and a question. Answer the question as concisely as you can, using a single phrase if possible. Do not provide any explanation.\n\nStory: {context}\n\nNow, answer the question based on the story as concisely as you can, using a single phrase if possible. Do not provide any explanation.\n\nQuestion: {input}\n\nAnswer:"
LongBench_narrativeqa_datasets = [longbench_entry("narrativeqa", PROMPT)]
