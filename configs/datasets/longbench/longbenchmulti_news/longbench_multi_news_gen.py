"""LongBench's multi_news, by AISBench's name for it, and with its slightly different prompt."""

from mmengine.config import read_base

with read_base():
    from .._longbench import longbench_entry

PROMPT = "You are given several news passages. Write a one-page summary of all news. \n\nNews:\n{context}\n\nNow, write a one-page summary of all the news.\n\nSummary:\n"
LongBench_multi_news_datasets = [longbench_entry("multi_news", PROMPT)]
