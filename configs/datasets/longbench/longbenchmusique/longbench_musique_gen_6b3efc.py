"""The same as longbench_musique_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_musique_gen import LongBench_musique_datasets
