"""IFBench's 58 checks (Pyatkin et al. 2025, arXiv 2507.02833).

Each decides as the authors' check does (allenai/IFBench, commit db69a6f), also where that departs from the wording of
the instruction, so that scores can be held against theirs. A function's keywords are the names in the data's `kwargs`.
"""

from . import layout, set_pieces, wording

CHECKS = wording.CHECKS | layout.CHECKS | set_pieces.CHECKS

__all__ = ["CHECKS"]
