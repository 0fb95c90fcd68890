from ais_bench.benchmark.datasets import BaseDataset
from ais_bench.benchmark.models import VLLMCustomAPIChat


class Talks(BaseDataset):
    @staticmethod
    def load():
        turns = [[f"question {n}, turn {turn} <<B>>" for turn in (1, 2, 3)] for n in range(3)]
        return [dict(question=questions, answer=[], gold="B") for questions in turns]


turns = dict(round=[dict(role="HUMAN", prompt="{question}"), dict(role="BOT", prompt="{answer}")])
models = [dict(type=VLLMCustomAPIChat, abbr="m")]
datasets = [
    dict(
        abbr="talks",
        type=Talks,
        reader_cfg=dict(input_columns=["question"], output_column="gold"),
        infer_cfg=dict(
            prompt_template=dict(type="MultiTurnPromptTemplate", template=turns),
            inferencer=dict(type="MultiTurnGenInferencer"),
        ),
        eval_cfg=dict(pred_postprocessor=dict(type="first_option_postprocess", options="ABCD")),
    )
]
