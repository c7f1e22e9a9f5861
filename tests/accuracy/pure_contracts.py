"""Pure obligations, written as contracts of an empty function.

`sum(i, low, high, body)` stands for a `Sum`, where `i` is an integer constant of the contract.
"""

from dataclasses import replace

from certgen.contract import terms as t
from certgen.contract import walk
from certgen.contract.claims import claims_of
from certgen.frontend.load import load
from certgen.provers.accuracy.analyst import ANALYST
from certgen.provers.obligation import Analysis, Obligation
from certgen.toolchain.compiled_library import CompiledLibrary
from certgen.toolchain.coq import find_coq
from certgen.toolchain.library import Library

HEADER = """From Coq Require Import ZArith QArith Reals List.
Import ListNotations.
From Certgen Require Import Accuracy.Steps.
"""


def stated(contract, folder):
    source = folder / "pure.c"
    source.write_text(
        f"/*@ C(0) real sum(real i, real a, real b, real x);\n{contract} */ void pure(void) {{}}\n"
    )
    (claim,) = claims_of(load([source]).subjects[0], {})
    _, guards, goal = walk.unquantify(walk.rewrite(claim.goal, _as_sum))
    hypotheses = [part for h in claim.hypotheses for part in walk.conjuncts(h.term)]
    return claim, _obligation(claim, (*hypotheses, *guards), goal)


def _obligation(claim, hypotheses, goal):
    variables = dict.fromkeys(v for term in (*hypotheses, goal) for v in walk.free_variables(term))
    return Obligation(
        "holds", claim.functions[1:], (), tuple(variables), hypotheses, goal, claim.span
    )


def _as_sum(node):
    if not isinstance(node, t.Apply) or node.function.name != "sum":
        return node
    *limits, body = node.arguments
    whole = (x.operand if isinstance(x, t.Promote) else replace(x, sort=t.Sort.INT) for x in limits)
    return t.Sum(*whole, body)


def analysed(contract, folder):
    """The answer, the lemmas if there are any, and what had to be added."""
    claim, obligation = stated(contract, folder)
    added = []
    while isinstance(answer := ANALYST.analyse(claim, [obligation]), Analysis):
        more = (*answer.conventions, *answer.further_requires)
        if not more:
            return answer, ANALYST.prove(claim, [obligation], answer.hints), added
        added += more
        obligation = _obligation(claim, (*obligation.hypotheses, *more), obligation.goal)
    return answer, None, added


def run_coqc(texts, folder):
    coq = find_coq()
    library = CompiledLibrary(coq, Library(), ["Accuracy.Steps"])
    library.build(lambda _: None)
    library.link_into(folder)
    modules = (f"Module Case{i}.\n{text}End Case{i}.\n" for i, text in enumerate(texts))
    (folder / "certificate/Lemmas.v").write_text(HEADER + "".join(modules))
    return coq.compile(folder, "certificate/Lemmas.v")
