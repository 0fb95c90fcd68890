"""LongBench's qasper, by AISBench's name for it, and with its slightly different prompt."""

from mmengine.config import read_base

with read_base():
    from .._longbench import longbench_entry

PROMPT = "Answer the question based on the given passages. Only give me the answer and do not output any other words.\n\nThe following are given passages.\n{context}\n\nAnswer the question based on the given passages. Only give me the answer and do not output any other words.\n\nQuestion: {input}\nAnswer:"
LongBench_qasper_datasets = [longbench_entry("qasper", PROMPT)]
