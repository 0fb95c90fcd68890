from ais_bench.benchmark.datasets import BaseDataset
from ais_bench.benchmark.models import VLLMCustomAPIChat


class Quiz(BaseDataset):
    @staticmethod
    def load():
        return [dict(question=f"question {n} <<{'ABCD'[n % 4]}>>", answer="ABCD"[n % 4]) for n in range(6)]


turns = dict(begin=[dict(role="SYSTEM", prompt="Be brief.")], round=[dict(role="HUMAN", prompt="{question}")])
models = [dict(type=VLLMCustomAPIChat, abbr="m", generation_kwargs=dict(temperature=0.5, seed=1))]
datasets = [
    dict(
        abbr="quiz",
        type=Quiz,
        reader_cfg=dict(input_columns=["question"], output_column="answer"),
        infer_cfg=dict(prompt_template=dict(type="PromptTemplate", template=turns)),
        eval_cfg=dict(pred_postprocessor=dict(type="first_option_postprocess", options="ABCD")),
    )
]
