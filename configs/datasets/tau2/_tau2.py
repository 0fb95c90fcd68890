"""What the three domains share."""

from ais_bench.benchmark.datasets.tau2 import Tau2Dataset, Tau2Inferencer


def domain_entry(domain, judged=False):
    user = dict(type="VLLMCustomAPIChat", url=None, max_out_len=None, generation_kwargs=dict(temperature=0))
    return dict(
        abbr=f"tau2_{domain}",
        type=Tau2Dataset,
        domain=domain,
        path="ais_bench/datasets/tau2",
        reader_cfg=dict(input_columns=["id", "instructions"], output_column=None, test_split="base"),
        infer_cfg=dict(
            inferencer=dict(type=Tau2Inferencer, max_steps=200, max_errors=10), sampling=dict(temperature=0)
        ),
        partners=dict(user=user, judge="user") if judged else dict(user=user),  # --user-url and the like fill these in
    )
