"""What the LongBench configs share."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import (
    LongBenchClassificationEvaluator,
    LongBenchCodeSimEvaluator,
    LongBenchCountEvaluator,
    LongBenchDataset,
    LongBenchF1Evaluator,
    LongBenchRetrievalEvaluator,
    LongBenchRougeEvaluator,
    longbench_first_line,
)

with read_base():
    from .._choices import one_turn

# Each task's metric, output limit and prompt: THUDM/LongBench@2e00731f8d0b, LongBench/config/.
TASKS = {
    "narrativeqa": (
        LongBenchF1Evaluator,
        128,
        "You are given a story, which can be either a novel or a movie script, and a question. Answer the question asconcisely as you can, using a single phrase if possible. Do not provide any explanation.\n\nStory: {context}\n\nNow, answer the question based on the story asconcisely as you can, using a single phrase if possible. Do not provide any explanation.\n\nQuestion: {input}\n\nAnswer:",
    ),
    "qasper": (
        LongBenchF1Evaluator,
        128,
        'You are given a scientific article and a question. Answer the question as concisely as you can, using a single phrase or sentence if possible. If the question cannot be answered based on the information in the article, write "unanswerable". If the question is a yes/no question, answer "yes", "no", or "unanswerable". Do not provide any explanation.\n\nArticle: {context}\n\n Answer the question based on the above article as concisely as you can, using a single phrase or sentence if possible. If the question cannot be answered based on the information in the article, write "unanswerable". If the question is a yes/no question, answer "yes", "no", or "unanswerable". Do not provide any explanation.\n\nQuestion: {input}\n\nAnswer:',
    ),
    "multifieldqa_en": (
        LongBenchF1Evaluator,
        64,
        "Read the following text and answer briefly.\n\n{context}\n\nNow, answer the following question based on the above text, only give me the answer and do not output any other words.\n\nQuestion: {input}\nAnswer:",
    ),
    "multifieldqa_zh": (
        LongBenchF1Evaluator,
        64,
        "阅读以下文字并用中文简短回答：\n\n{context}\n\n现在请基于上面的文章回答下面的问题，只告诉我答案，不要输出任何其他字词。\n\n问题：{input}\n回答：",
    ),
    "hotpotqa": (
        LongBenchF1Evaluator,
        32,
        "Answer the question based on the given passages. Only give me the answer and do not output any other words.\n\nThe following are given passages.\n{context}\n\nAnswer the question based on the given passages. Only give me the answer and do not output any other words.\n\nQuestion: {input}\nAnswer:",
    ),
    "2wikimqa": (
        LongBenchF1Evaluator,
        32,
        "Answer the question based on the given passages. Only give me the answer and do not output any other words.\n\nThe following are given passages.\n{context}\n\nAnswer the question based on the given passages. Only give me the answer and do not output any other words.\n\nQuestion: {input}\nAnswer:",
    ),
    "musique": (
        LongBenchF1Evaluator,
        32,
        "Answer the question based on the given passages. Only give me the answer and do not output any other words.\n\nThe following are given passages.\n{context}\n\nAnswer the question based on the given passages. Only give me the answer and do not output any other words.\n\nQuestion: {input}\nAnswer:",
    ),
    "dureader": (
        LongBenchRougeEvaluator,
        128,
        "请基于给定的文章回答下述问题。\n\n文章：{context}\n\n请基于上述文章回答下面的问题。\n\n问题：{input}\n回答：",
    ),
    "gov_report": (
        LongBenchRougeEvaluator,
        512,
        "You are given a report by a government agency. Write a one-page summary of the report.\n\nReport:\n{context}\n\nNow, write a one-page summary of the report.\n\nSummary:",
    ),
    "qmsum": (
        LongBenchRougeEvaluator,
        512,
        "You are given a meeting transcript and a query containing a question or instruction. Answer the query in one or more sentences.\n\nTranscript:\n{context}\n\nNow, answer the query based on the above meeting transcript in one or more sentences.\n\nQuery: {input}\nAnswer:",
    ),
    "multi_news": (
        LongBenchRougeEvaluator,
        512,
        "You are given several news passages. Write a one-page summary of all news. \n\nNews:\n{context}\n\nNow, write a one-page summary of all the news.\n\nSummary:",
    ),
    "vcsum": (
        LongBenchRougeEvaluator,
        512,
        "下面有一段会议记录，请你阅读后，写一段总结，总结会议的内容。\n会议记录：\n{context}\n\n会议总结：",
    ),
    "trec": (
        LongBenchClassificationEvaluator,
        64,
        "Please determine the type of the question below. Here are some examples of questions.\n\n{context}\n{input}",
    ),
    "triviaqa": (
        LongBenchF1Evaluator,
        32,
        "Answer the question based on the given passage. Only give me the answer and do not output any other words. The following are some examples.\n\n{context}\n\n{input}",
    ),
    "samsum": (
        LongBenchRougeEvaluator,
        128,
        "Summarize the dialogue into a few short sentences. The following are some examples.\n\n{context}\n\n{input}",
    ),
    "lsht": (LongBenchClassificationEvaluator, 64, "请判断给定新闻的类别，下面是一些例子。\n\n{context}\n{input}"),
    "passage_count": (
        LongBenchCountEvaluator,
        32,
        "There are some paragraphs below sourced from Wikipedia. Some of them may be duplicates. Please carefully read these paragraphs and determine how many unique paragraphs there are after removing duplicates. In other words, how many non-repeating paragraphs are there in total?\n\n{context}\n\nPlease enter the final count of unique paragraphs after removing duplicates. The output format should only contain the number, such as 1, 2, 3, and so on.\n\nThe final answer is: ",
    ),
    "passage_retrieval_en": (
        LongBenchRetrievalEvaluator,
        32,
        'Here are 30 paragraphs from Wikipedia, along with an abstract. Please determine which paragraph the abstract is from.\n\n{context}\n\nThe following is an abstract.\n\n{input}\n\nPlease enter the number of the paragraph that the abstract is from. The answer format must be like "Paragraph 1", "Paragraph 2", etc.\n\nThe answer is: ',
    ),
    "passage_retrieval_zh": (
        LongBenchRetrievalEvaluator,
        32,
        '以下是若干段落文字，以及其中一个段落的摘要。请确定给定的摘要出自哪一段。\n\n{context}\n\n下面是一个摘要\n\n{input}\n\n请输入摘要所属段落的编号。答案格式必须是"段落1"，"段落2"等格式\n\n答案是：',
    ),
    "lcc": (LongBenchCodeSimEvaluator, 64, "Please complete the code given below. \n{context}Next line of code:\n"),
    "repobench-p": (
        LongBenchCodeSimEvaluator,
        64,
        "Please complete the code given below. \n{context}{input}Next line of code:\n",
    ),
}
CHINESE = ("multifieldqa_zh", "dureader", "vcsum")  # those whose metric splits words
FIRST_LINE_ONLY = ("trec", "triviaqa", "samsum", "lsht")


def longbench_entry(name: str, prompt: str = "") -> dict:
    evaluator, _, authors_prompt = TASKS[name]
    eval_cfg = dict(evaluator=dict(type=evaluator, language="zh" if name in CHINESE else "en"), group_by="length_band")
    if name in FIRST_LINE_ONLY:
        eval_cfg["pred_postprocessor"] = dict(type=longbench_first_line)
    return dict(
        abbr=f"LongBench_{name}",
        type=LongBenchDataset,
        path="ais_bench/datasets/LongBench",
        name=name,
        reader_cfg=dict(input_columns=["context", "input"], output_column="answers"),
        infer_cfg=one_turn(prompt or authors_prompt),
        eval_cfg=eval_cfg,
    )
