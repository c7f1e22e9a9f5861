# Exact checks of a Poisson solver and an FFT in GAP. Each function returns true.
# Lengths are in units in which the wavenumbers are integers.

# Radix-2 butterflies on a list of numbers, or of the rows of a matrix.
Butterflies := function(rows, root)
    local half, even, odd, twiddle, k;
    half := Length(rows) / 2;
    if half < 1 then return rows; fi;
    even := Butterflies(rows{[1, 3 .. 2 * half - 1]}, root^2);
    odd := Butterflies(rows{[2, 4 .. 2 * half]}, root^2);
    twiddle := root^0;
    for k in [1 .. half] do
        odd[k] := twiddle * odd[k];
        twiddle := twiddle * root;
    od;
    return Concatenation(even + odd, even - odd);
end;

IsDft := function(n, root)
    local powers, matrix;
    powers := List([0 .. n - 1], k -> root^k);
    matrix := Butterflies(IdentityMat(n, root^0), root);
    return ForAll([0 .. n - 1], k -> matrix[k + 1] = List([0 .. n - 1], j -> powers[j * k mod n + 1]));
end;

# One path leads to each entry, which is therefore a root of unity: a finite field tells them apart.
FiniteRoot := n -> Z(12289)^(12288 / n);
Radix2IsDft := n -> IsDft(n, FiniteRoot(n));

Impulse := n -> List([1 .. n], i -> Maximum(0, 2 - i));
Symbol := n -> List([0 .. n - 1], k -> -Minimum(k, n - k)^2);
Denominator := n -> Lcm([1 .. n / 2])^2;

# The solver's diagonal, with its denominators cleared.
Diagonal := function(n)
    local common;
    common := Denominator(n);
    return List(Symbol(n), function(s) if s = 0 then return 0; fi; return common / s; end);
end;

# n times the operator that multiplies each mode by its entry of the diagonal.
Chain := function(diagonal, rows)
    local root;
    root := E(Length(rows));
    return Butterflies(ListN(diagonal, Butterflies(rows, root^-1), \*), root);
end;

InvertsOnFirstColumn := function(n, column)
    return Chain(Symbol(n), column) = n * Denominator(n) * (n * Impulse(n) - 1);
end;

# The textbook way: the operator as a dense circulant, times the solver's first column.
SolverByDenseProduct := function(n)
    local fourier, operator, column;
    fourier := List([0 .. n - 1], j -> List([0 .. n - 1], k -> E(n)^(j * k)));
    operator := fourier * Symbol(n);
    column := fourier * Diagonal(n);
    return List([1 .. n], i -> List([1 .. n], j -> operator[(i - j) mod n + 1]) * column)
        = n * Denominator(n) * (n * Impulse(n) - 1);
end;

# Multiplies the chain out, sees that it is circulant, and applies the operator to one column.
SolverAsMatrix := function(n)
    local matrix, column;
    matrix := Chain(Diagonal(n), IdentityMat(n));
    column := List(matrix, row -> row[1]);
    return ForAll([1 .. n], i -> matrix[i] = List([1 .. n], j -> column[(i - j) mod n + 1]))
        and InvertsOnFirstColumn(n, column);
end;

# Checks each transform, takes the convolution theorem on trust, and so needs only one column.
SolverByLinks := function(n)
    return Radix2IsDft(n) and IsDft(n, FiniteRoot(n)^-1)
        and InvertsOnFirstColumn(n, Chain(Diagonal(n), Impulse(n)));
end;

# The matrix that takes the three-point solver to the spectral one, and its inverse by elimination.
BaseChange := function(n)
    local stencil, spectral, change;
    stencil := List([1 .. n], i -> List([1 .. n], function(j)
        if i = j then return -2; elif (i - j) mod n in [1, n - 1] then return 1; fi;
        return 0;
    end));
    spectral := Chain(Diagonal(n), IdentityMat(n));
    change := spectral * stencil + 1;
    return Inverse(change)[1] * change = IdentityMat(n)[1];
end;
