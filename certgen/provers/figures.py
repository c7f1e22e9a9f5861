"""What a prover found, as data that the HTML report draws. No figure is part of a proof."""

from dataclasses import dataclass

from certgen.errors import Span


@dataclass(frozen=True, slots=True)
class ChainLink:
    label: str
    lines: tuple[Span, ...]
    at_fault: bool = False


@dataclass(frozen=True, slots=True)
class ChainFigure:
    """The operators in the order in which the code applies them."""

    links: tuple[ChainLink, ...]


@dataclass(frozen=True, slots=True)
class Series:
    label: str
    points: tuple[tuple[float, float], ...]
    """A few hundred at most."""
    dots: bool = False
    """Whether to mark the points rather than join them."""


@dataclass(frozen=True, slots=True)
class PlotFigure:
    """Such as a diagonal against a symbol, or an error against a step."""

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True, slots=True)
class StencilFigure:
    title: str
    weights: tuple[tuple[tuple[float, ...], str], ...]
    """Each point's offset along each axis, in steps, and its weight."""


@dataclass(frozen=True, slots=True)
class BudgetFigure:
    title: str
    shares: tuple[tuple[str, float], ...]
    """Each source of error, and its bound."""


Figure = ChainFigure | PlotFigure | StencilFigure | BudgetFigure
