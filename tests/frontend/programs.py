"""Generates C functions from a seed, to compare certgen's reading of them with a compiler's.

They mix the integer types, conversions, pointers, structs and control flow. Reals stay small
multiples of 1/4, on which exact and rounded arithmetic agree. Every variable is initialised and no
effects conflict, but an operation may well overflow, divide by zero or leave its array.
"""

import random

INTEGERS = [
    *("_Bool", "char", "signed char", "unsigned char", "short", "unsigned short"),
    *("int", "unsigned", "long", "unsigned long", "long long"),
]
LITERALS = [
    *("0", "1", "2", "3", "7", "-1", "-5", "100", "'a'", "017", "255", "40000", "1u", "2L"),
    *("0x7fffffff", "0x80000000", "4294967295u", "-2147483647", "0xfffffffffffffffful", "3ull"),
]
PRELUDE = """
#include <stdlib.h>
#include <string.h>
typedef struct { signed char a; unsigned long b; short c; } flat;
typedef struct { unsigned char a; int row[3]; flat inner; double x; } nested;
static flat turned(flat f, short by) { flat g = {f.c, f.a, f.b}; g.b += by; return g; }
static void put(int *cell, long value) { *cell = value; }
static unsigned half(unsigned x) { return x / 2; }
static unsigned steps(unsigned x) { return x < 2 ? 0 : 1 + steps(x >> 3); }
/* Hides a value from the compiler, which would fold undefined operations away unseen. */
#ifdef __SANITIZE_ADDRESS__
#define KEEP(e) ({ volatile __auto_type kept = (e); kept; })
#else
#define KEEP(e) (e)
#endif
"""
_CELLS = ["s.a", "s.b", "s.c", "t.a", "t.inner.b", "q->inner.c", "*p", "**pp"]
_SCALARS = 5


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def index(self, length):
        """Now and then, one too far."""
        return f"(unsigned)({self.integer(0)}) % {length + (self.random.random() < 0.05)}"

    def cell(self):
        match self.random.randrange(8):
            case 0:
                return self.pick(*_CELLS)
            case 1:
                return f"{self.pick('a', 'heap', 't.row')}[{self.index(3)}]"
            case 2:
                return f"grid[{self.index(2)}][{self.index(3)}]"
        return f"v{self.random.randrange(_SCALARS)}"

    def integer(self, depth):
        if depth <= 0:
            return self.pick(f"({self.pick(*LITERALS)})", f"v{self.random.randrange(_SCALARS)}")
        a, b = self.integer(depth - 1), self.integer(depth - self.pick(1, 2))
        match self.random.randrange(12):
            case 0 | 1:
                return f"KEEP(KEEP({a}) {self.pick(*'+-*')} KEEP({b}))"
            case 2:
                return f"KEEP(KEEP({a}) {self.pick(*'/%')} KEEP({b} {self.pick('| 1', '| 2', '')}))"
            case 3:
                count = f"KEEP({b} & {self.pick(7, 7, 63)})"
                return f"KEEP(KEEP({a}) {self.pick('<<', '>>', '>>')} {count})"
            case 4 | 5:
                return f"({a} {self.pick(*'&|^<>', '<=', '>=', '==', '!=', '&&', '||')} {b})"
            case 6:
                return f"KEEP({self.pick(*'-~!+')}KEEP({a}))"
            case 7:
                return f"(({self.pick(*INTEGERS)}){a})"
            case 8:
                return f"({self.integer(0)} ? {a} : {b})"
            case 9:
                return f"KEEP(({self.pick(*INTEGERS)})KEEP({self.real(depth - 1)}))"
            case 10:
                return self.pick(f"picks[{b} & 1]({a})", f"turned(s, {a}).b", f"sizeof({a} + {b})")
        return f"KEEP({self.cell()})"

    def real(self, depth):
        if depth <= 0:
            return self.pick("0.25", "-1.5f", "3.0L", "t.x", f"(float)(char){self.integer(0)}")
        a, b = self.real(depth - 1), self.real(0)
        return self.pick(f"({a} + {b})", f"({a} - {b})", f"({a} * 3)", f"({a} < {b} ? {a} : 2)")

    def statement(self, depth, jumps):
        """`jumps` are those that are allowed here."""
        value = self.integer(2)
        match self.random.randrange(15 if depth else 9):
            case 0 | 1:
                return f"{self.cell()} = {value};"
            case 2:
                return f"{self.cell()} {self.pick(*'&|^', '>>')}= KEEP({value} & 15);"
            case 3:
                return f"{self.cell()} {self.pick(*'+-*/')}= KEEP({value} | 1);"
            case 4:
                step = self.pick("++({})", "({})++", "--({})", "({})--").format(self.cell())
                return f"hash = hash * 31 + {step};"
            case 5:
                return self.pick(
                    f"p = {self.pick('a', 'heap', 'grid[1]')} + {self.index(3)} % 3;",
                    f"put(p, {value});",
                    "memmove(heap, heap + 1, 2 * sizeof *heap);",
                    "memset(&t.inner, 0, sizeof t.inner);",
                )
            case 6:
                return self.pick(f"s = turned(q->inner, {value});", "q->inner = s;", "*q = t;")
            case 7:
                return f"t.x = (signed char){value} / 4.0;"
            case 8:
                return f"if ({value}) {self.pick(*jumps)};"
        return self.compound(depth - 1, jumps, value)

    def compound(self, depth, jumps, value):
        in_loop, i = [*jumps, "break", "continue"], self.fresh("i")
        match self.random.randrange(7):
            case 0:
                return f"if ({value}) {self.block(depth, jumps)} else {self.block(depth, jumps)}"
            case 1:
                return (
                    f"for (unsigned char {i} = 254; {i} != 1; {i}++) {self.block(depth, in_loop)}"
                )
            case 2:
                return f"{{ int {i} = 3; while ({i}-- && {value}) {self.block(depth, in_loop)} }}"
            case 3:
                return f"{{ int {i} = 0; do {self.block(depth, in_loop)} while (++{i} < 2); }}"
            case 4:
                labels = self.random.sample(["case 0", "case 1", "case -1", "default"], 3)
                cases = (f"{label}: {self.block(depth, [*jumps, 'break'])}" for label in labels)
                return f"switch ({value} % 3) {{ {' '.join(cases)} }}"
            case 5:
                body = self.block(depth, jumps)
                return f"{{ int {i} = 0; {i}: {body} if ({i}++ < 2) goto {i}; }}"
        return f"{{ {self.block(depth, [*jumps, f'goto {i}'])} hash++; {i}: ; }}"

    def block(self, depth, jumps, length=2):
        return "{ " + "\n".join(self.statement(depth, jumps) for _ in range(length)) + " }"

    def body(self):
        scalars = [
            f"{self.pick(*INTEGERS)} v{k} = {self.pick(*LITERALS)};" for k in range(_SCALARS)
        ]
        cells = [*_CELLS, *(f"v{k}" for k in range(_SCALARS)), "t.x * 4 + 999", "q->a"]
        cells += [f"{row}[{k}]" for row in ("a", "heap", "t.row", "grid[1]") for k in range(3)]
        digest = [f"hash = hash * 31 + (unsigned long)({cell});" for cell in cells]
        return f"""{" ".join(scalars)}
            unsigned long hash = 0;
            int a[3] = {{1, -2}}, grid[2][3] = {{[1] = {{4, 5}}}}, *p = a, **pp = &p;
            int *heap = calloc(3, sizeof(int));
            unsigned (*const picks[])(unsigned) = {{half, steps}};
            flat s = {{1, 2, 3}};
            nested t = {{.row = {{6, 7, 8}}, .x = 0.5}}, *q = calloc(1, sizeof *q);
            {self.block(2, ["return hash", "goto end"], length=5)}
            end: {" ".join(digest)}
            return hash;"""


def generated_body(seed):
    return Generator(seed).body()
