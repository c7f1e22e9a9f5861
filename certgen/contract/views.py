"""Reads an `input` or an `output` as the cells in which its entries lie. Trusted."""

from dataclasses import replace

from certgen.contract import build, complex_parts
from certgen.contract import terms as t
from certgen.contract.context import Context
from certgen.contract.expressions import Elaborator
from certgen.contract.syntax import Syntax
from certgen.errors import UnsupportedError
from certgen.tree import Precision


def view_of(elaborator: Elaborator, node: Syntax, context: Context) -> t.View:
    name, bounds, definition = node.parts
    shape = tuple(elaborator.integer(bound.parts[1], context.for_sizes()) for bound in bounds.parts)
    names = [bound.parts[0].text for bound in bounds.parts]
    if len(set(names)) != len(names):
        raise bounds.error("two indices have the same name")
    indices = [t.Variable(f"{index}#index", t.Sort.INT) for index in names]
    inner = context.with_names(dict(zip(names, indices, strict=True)))
    parts = complex_parts.split(elaborator.number(definition, inner))
    match parts:
        case t.Read(Precision() as precision, real, moment), imaginary if moment is context.moment:
            view = t.View(name.text, tuple(indices), shape, precision, real, None, moment)
            if imaginary == build.real(0):
                return view
            if isinstance(imaginary, t.Read) and (imaginary.type, imaginary.moment) == (
                precision,
                moment,
            ):
                return replace(view, imaginary=imaginary.place)
    help = "write `a[i]`, or `re[i] + I*im[i]` with both of one floating type"
    raise UnsupportedError("a vector whose entries are not cells", definition.span, help)
