"""Maths extraction and equivalence. The cases are model-labelled."""

import cmath
import math
import os
import pickle
import random
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from ais_bench.benchmark.grading.maths_answer import extract_maths
from ais_bench.benchmark.grading.maths_value import approximate
from ais_bench.benchmark.openicl.icl_evaluator import MATHEvaluator

TOWER = "9^{9^{9^{9^{9}}}}"
EXTRACTED = {
    r"So $\boxed{\frac{1}{\sqrt{2}}}$.": r"\frac{1}{\sqrt{2}}",
    r"\boxed{\{1, 2\}}": r"\{1, 2\}",
    r"\boxed{\left\{ 1 \right.}": r"\left\{ 1 \right.",
    r"\boxed {5}": "5",
    r"\fbox{5}": "5",
    r"$\boxed 12$": "12",
    r"$\boxed\pi$": r"\pi",
    r"$\boxed \frac{1}{2}$": r"\frac{1}{2}",
    r"\boxed{\boxed{5}}": "5",
    r"\boxed{4}, no: \boxed{5}": "5",
    r"\boxed{5}, in \boxed{ } or \boxed{\text{your answer}} as asked": "5",
    r"\boxed{5}. To check, \boxed{\frac{1}{": "5",
    r"$x = \boxed{1}$ or $x = \boxed{-2}$": "1, -2",
    r"\boxed{5}. So the answer is 5.0 in decimals.": "5",
    r"\boxed{4}. Wait, that is wrong. The answer is $5$.": "5",
    r"The final answer is $\frac{1}{2}$. I hope it is correct.": r"\frac{1}{2}",
    r"The answer is \(2\sqrt{3}\), for $n = 4$.": r"2\sqrt{3}",
    "**Answer:**\n\\[\nx^2 + 1\n\\]": "x^2 + 1",
    "Answer: $$3\\pi$$": r"3\pi",
    "The answer is $1$ and $-2$.": "1, -2",
    "The answer is 3/4.": "3/4",
    "**Answer: 2.5**": "2.5",
    "Answer: (1, 2)": "(1, 2)",
    "The answer is 12 apples.": "12 apples",
    "The answer is $12.": "$12",
    "The answer is Evelyn.": "Evelyn",
    '{"reasoning": "add 1 and 2", "answer": "3"}': "3",
    "答案是 $\\sqrt{2}$。": r"\sqrt{2}",
    "答案：３／４": "3/4",
    r"\frac{1}{2}": r"\frac{1}{2}",
    r"Adding 2 and 3, the area is $5\pi$.": r"5\pi",
    "So there are 42 ways.": "42",
    "Answer: The area is $5\\pi$.\n\nThat used 2 steps.": r"5\pi",
    "The answer is $3$.\n\nProblem: What is 2+2?\nSolution: \\boxed{4}": "3",
    "So the maximum is $25$ when $x=5$.": "25",
    r"So the length is $2\sqrt{5}$ (about 4.47).": r"2\sqrt{5}",
    "So the roots are $2$, $3$, and $5$.": "2, 3, 5",
    "所以方程的解为 $x=1$ 或 $x=4$。": "x=1, x=4",
    "So the vertex is (2, -3).": "(2, -3)",
    "Therefore, the area is 16π.": "16π",
    "When x is 2, y is 5.": "5",
    "The point is $(8,9)$, and $x+y=17$.": "x+y=17",
    "The answer is $5$, and $x=3$ attains it.": "5",
    "答案不是3，而是4。": "4",
    "The answer is boxed{7}.": "7",
    r"<think>\boxed{4}": "",
    r"<think>\boxed{4}</think>I give up.": "",
    r"\boxed{}": "",
    r"The answer is \boxed{\frac{1}{": "",
    "I cannot solve this for $n = 5$.": "",
    "The answer is not obvious.": "",
    "The answer is not 17.": "",
}
# answer ~ gold
EQUIVALENT = r"""
n \text{ is odd} ~ odd $n$
\text{all odd integers } k ~ odd
\text{even} ~ $m$ must be even
\text{All primes} ~ p is a prime number
\text{powers of } 3 ~ All powers of 3
n \text{ is a perfect square} ~ \text{all perfect squares}
\text{There is no solution.} ~ no solutions
2(3) ~ 6
(2)(3)x ~ 6x
2(\frac{1}{2}) ~ 1
3\binom{4}{2} ~ 18
2\gcd(6, 9) ~ 6
\frac{4}{2}\frac{1}{3} ~ \frac23
2\frac{1}{3}+1 ~ \frac{10}{3}
\log_2(8) ~ 3
\log_2 8 ~ 3
0.5 ~ \frac12
\frac{2}{4} ~ \tfrac 1 2
\frac{-1}{2} ~ -\frac{1}{2}
1\frac{4}{5} ~ \frac95
1 4/5 ~ 1.8
0.333333 ~ \frac13
0.\overline{3} ~ \frac13
025 ~ 25
5. ~ 5
1,000 ~ 1000
10{,}000 ~ 10^4
6.72 \times 10^{-5} ~ .0000672
\frac{1}{3^{40}} ~ 3^{-40}
2^{10} ~ 1024
5! ~ 120
\binom{5}{2} ~ 10
\frac{1}{\sqrt{2}} ~ \frac{\sqrt2}{2}
\sqrt{12} ~ 2\sqrt3
\sqrt{3+2\sqrt2} ~ 1+\sqrt2
\sqrt[3]{8} ~ 2
3*sqrt(13) ~ 3\sqrt{13}
2√3 ~ 2\sqrt{3}
pi/2 ~ \frac{\pi}{2}
π ~ \pi
3.141593 ~ \pi
-r+R ~ R-r
1, 2 ~ (1,2)
(3,4), (1,2) ~ (1,2), (3,4)
(x+1)^2 ~ x^2+2x+1
\frac{\cos x}{\sin x} ~ \cot x
\ln 4 ~ 2\ln 2
9i + 6 ~ 6+9i
\frac{1}{i} ~ -i
(1+i)^2 ~ 2i
2x + 3 ~ y = 2x + 3
y = 3 + 2x ~ y = 2x + 3
2x - y + 3 = 0 ~ y = 2x + 3
5 ~ x=5
\theta = \frac{\pi}{3} ~ \frac{\pi}{3}
m+n=128+693=821 ~ 821
f(x) = x^2 ~ x^2
x = 1, x = -2 ~ -2, 1
x = 1 \text{ or } x = -2 ~ 1,-2
1 \text{ and } -2 ~ -2,1
\{6, 2\} ~ \{2,6\}
2, 6 ~ \{2,6\}
200, 100 ~ 100, 200
14, -14 ~ \pm 14
1+\sqrt{19}, 1-\sqrt{19} ~ 1 \pm \sqrt{19}
\varnothing ~ \emptyset
[-2, 7] ~ x \in [-2,7]
-2 \le x \le 7 ~ [-2,7]
(2, \infty) ~ x > 2
x<-4 \text{ or } x>9 ~ (-\infty,-4)\cup(9,\infty)
x>1 \text{ and } x<6 ~ (1,6)
1e3 ~ 1000
\approx 3.5 ~ 3.5
\text{The area is } 5 ~ 5
\textbf{(C)}\ 12 ~ 12
\langle 1, 2 \rangle ~ (1,2)
\sin 30^\circ ~ \frac12
(3,\infty) \cup (-\infty,2) ~ (-\infty, 2) \cup (3, \infty)
(0.5, -6) ~ \left( \frac12, -6 \right)
(x, y) = (3, 1) ~ (3,1)
(1, 2.0, 3) ~ (1,2,3)
\begin{bmatrix} 0.5 \\ 2 \end{bmatrix} ~ \begin{pmatrix} 1/2 \\ 2 \end{pmatrix}
15 ~ 15\%
0.15 ~ 15\%
15% ~ 15\%
15 \text{ percent} ~ 15\%
135 ~ 135^\circ
135° ~ 135^{\circ}
135 \text{ degrees} ~ 135^\circ
15 ~ 15\mbox{ cm}^2
15\,\mathrm{cm} ~ 15 \text{ centimeters}
15 cm ~ 15
5.4cents ~ 5.4 \text{ cents}
12个 ~ 12
15\text{ 千米} ~ 15
9.8\,\text{m}\cdot\text{s}^{-2} ~ 9.8
4\,\Omega ~ 4
5 \text{ cm}, 12 \text{ cm} ~ 5, 12
30°, 150° ~ 150, 30
0.1\dot{6} ~ \frac16
0.\dot{1}4285\dot{7} ~ \frac17
0.\bar3 ~ \frac13
\nicefrac{1}{2} ~ 0.5
\text{five} ~ 5
\text{C. } 17 ~ 17
\begin{cases} x=1 \\ y=2 \end{cases} ~ (1,2)
18.9 ~ \$18.90
52 ~ 52_8
52_{8} ~ 52_8
evelyn ~ \text{Evelyn}
\textbf{(C)} ~ \text{(C)}
C ~ \text{(C)}
\mathbf{5} ~ 5
\text{5} ~ 5
\displaystyle\frac{1}{2} ~ 0.5
3:4 ~ 3 : 4
4:30 \text{ PM} ~ \text{4:30 p.m.}
\color{red}{17} ~ 17
\large 17^{\text{th}} ~ 17
**17** ~ 17
135^{o} ~ 135^\circ
⅛ ~ 0.125
x⁻¹² ~ \frac{1}{x^{12}}
∛2 ~ 2^{1/3}
+/-14 ~ \pm 14
\frac12 \pm \frac{\sqrt5}{2} ~ \frac{1\pm\sqrt5}{2}
y = 5, x = 3 ~ (3,5)
b = 5, a = 3 ~ 5, 3
(4,-9) ~ \begin{pmatrix} 4 \\[4pt] -9 \end{pmatrix}
\{x \mid 1 < x \le 6\} ~ (1,6]
(-inf, -4) U (9, inf) ~ (-\infty,-4)\cup(9,\infty)
\text{all real numbers} ~ (-\infty,\infty)
\textbf{(B) } 12 ~ \text{(B)}
\text{an ellipse} ~ \text{ellipse}
4:30 \text{ p.m.} ~ \text{4:30 p.m.}
"""
DIFFERENT = r"""
\text{There is a positive integer} ~ All positive integers
\text{非 even} ~ \text{even}
\text{solutions} ~ n \text{ solutions}
b \text{ is odd} ~ a odd
\text{multiples of } .5 ~ multiples of 5
n \text{ is even} ~ odd $n$
n \text{ is not odd} ~ odd $n$
m \text{ is odd} ~ odd $n$
2n \text{ is even} ~ even $n$
\text{odd primes} ~ All primes
\text{powers of } 2 ~ All powers of 3
\text{all positive numbers} ~ All positive integers
m \text{ is a multiple of } n ~ n is a multiple of m
\text{multiples of } 4 ~ multiples of 4, excluding 0
(1) 20 cm ~ 21 cm
1 20 ~ 21
1 20 ~ 20
3\binom{4}{2} ~ 9
\frac{4}{2}\frac{1}{3} ~ \frac73
0.33 ~ \frac13
3.14 ~ \pi
x = 5, y = 3 ~ (3,5)
x = \frac{1}{3^{40}} ~ x = \frac{1}{3^{41}}
\frac{1\pm\sqrt5}{2} ~ \frac{1+\sqrt5}{2}
(-9,4) ~ \begin{pmatrix} 4 \\ -9 \end{pmatrix}
(A) or (B) ~ \text{(A)}
2.0000001 ~ 2
0.0000001 ~ 0.0000002
0 ~ 10^{-20}
0 ~ \frac{1}{2^{99}}
\frac{1}{2^{98}} ~ \frac{1}{2^{99}}
\frac{\pi}{10^{30}} ~ \frac{\pi}{10^{31}}
(1, \frac{\pi}{10^{30}}, 2) ~ (1, \frac{\pi}{10^{31}}, 2)
2^{200}+1 ~ 2^{200}
123456789012345678901 ~ 123456789012345678902
-5 ~ 5
1 1/2 ~ 11/2
1, 2 ~ 12
100, 200 ~ 100200
2m ~ 2
3千 ~ 3
1\text{ m},200\text{ m} ~ 1200
\begin{cases} x=2 \\ y=1 \end{cases} ~ (1,2)
2x ~ 2
2\pi ~ 2
2\text{i} ~ 2
2 \text{ million} ~ 2
5 \text{ cm} ~ 5 \text{ m}
x^2+1 ~ y^2+1
|x| ~ x
R-r ~ r-R
2, 1 ~ (1, 2)
x = 5 ~ y = 5
x > 2 ~ x \ge 2
x > 2 ~ 2
x \ne 2 ~ 2
0 ~ 5x - 7y + 4 = 0
(1,6] ~ [1,6)
1, 6 ~ [1,6]
x \le -4 \text{ or } x>9 ~ (-\infty,-4)\cup(9,\infty)
\sin 30^\circ ~ \sin 30
(2, 1) ~ (1, 2)
(3,2,1) ~ (1,2,3)
(1,2) ~ (1,2,3)
\{1, 2\} ~ (1, 2)
\{2, 1\} ~ (2, 1)
[2, 1] ~ [4, 3]
1 ~ 1,-2
3 \text{ or } 4 ~ 4
1+\sqrt{19} ~ 1 \pm \sqrt{19}
\pm 14 ~ 14
\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} ~ \begin{pmatrix} 1 & 3 \\ 2 & 4 \end{pmatrix}
0.15\% ~ 15\%
1500\% ~ 15\%
52_9 ~ 52_8
seat ~ \text{east}
\text{odd} ~ \text{even}
\text{(B)} ~ \text{(C)}
\infty ~ -\infty
\frac{1}{0} ~ \frac{2}{0}
4:30 \text{ a.m.} ~ 4:30 \text{ p.m.}
\text{not } 5 ~ 5
\frac{ ~ 5
"""


@pytest.fixture(scope="module")
def evaluator():
    evaluator = MATHEvaluator()
    yield evaluator
    evaluator.close()


def pairs(table):
    return [line.split(" ~ ") for line in table.strip().splitlines()]


def test_finds_the_expression():
    assert {reply: found for reply, wanted in EXTRACTED.items() if (found := extract_maths(reply)) != wanted} == {}


def test_equivalent_answers_are_right(evaluator):
    assert [pair for pair in pairs(EQUIVALENT) if not evaluator.grade(*pair, {}).correct] == []


def test_different_answers_are_wrong(evaluator):
    grades = [(pair, evaluator.grade(*pair, {})) for pair in pairs(DIFFERENT)]
    assert [pair for pair, grade in grades if grade.correct or grade.failed or grade.timed_out] == []


def test_whole_solutions_are_scored_under_aisbenchs_contract(evaluator):
    result = evaluator.score([r"So \boxed{0.5}.", r"\boxed{3}", ""], [r"We get $\boxed{\frac12}$."] * 3)
    assert [detail["correct"] for detail in result["details"]] == [True, False, False]


def test_an_answer_is_never_run_as_python(evaluator, tmp_path):
    code = f"open('{tmp_path}/ran', 'w')"
    for answer in (code, rf"\text{{{code}}}+1", rf"\begin{{pmatrix}}\text{{{code}}}\end{{pmatrix}}"):
        assert not evaluator.grade(answer, "x+1", {}).correct
    assert not list(tmp_path.iterdir())


def test_a_huge_expression_times_out_and_the_next_is_graded():
    evaluator = pickle.loads(pickle.dumps(MATHEvaluator(timeout=0.5)))
    with ThreadPoolExecutor(3) as pool:
        grades = list(pool.map(lambda answer: evaluator.grade(answer, "2", {}), [TOWER] * 3))
    assert [(grade.correct, grade.timed_out, grade.failed) for grade in grades] == [(False, True, False)] * 3
    assert evaluator.grade(r"\sqrt4", "2", {}).correct
    evaluator.close()


def test_a_lost_worker_is_a_failure_and_not_a_wrong_answer(evaluator):
    assert evaluator.grade(r"\sqrt9", "3", {}).correct
    (worker,) = evaluator._comparer._workers
    os.kill(worker.pid, signal.SIGKILL)
    assert evaluator.grade(r"\sqrt{16}", "4", {}).failed
    assert evaluator.grade(r"\sqrt{16}", "4", {}).correct


def test_the_quick_value_agrees_with_pythons_arithmetic():
    generator = random.Random(0)

    def expression(depth):
        if not depth:
            return generator.choice([(str(n := generator.randint(1, 30)), n), (r"\pi ", math.pi), ("i", 1j)])
        (left, first), (right, second) = expression(depth - 1), expression(generator.randrange(depth))
        return generator.choice(
            [
                (f"({left})-({right})", first - second),
                (f"({left})({right})", first * second),
                (rf"\frac{{{left}}}{{{right}}}", first / second if second else math.nan),
                (f"-({left})^2+{right}", -(first**2) + second),
                (rf"3\sqrt{{2}}\cdot({left})", 3 * math.sqrt(2) * first),
            ]
        )

    values = [(approximate(latex), value) for latex, value in (expression(3) for _ in range(1000))]
    sure = [pair for pair in values if pair[0] is not None]
    assert len(sure) > 600 and all(cmath.isclose(*pair) for pair in sure)
