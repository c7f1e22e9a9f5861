(** Pieces of linear forms: a polynomial in waves, on a coset of the grid. Not trusted.

    Each value inside a Cooley-Tukey FFT is one Fourier coefficient of a coset
    [residue + stride * j] of the input, so it is a piece with a term or two. To add two
    pieces, [lift] both to a coset that holds them. *)
From Coq Require Import ZArith QArith Qreals Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Numbers.Dyadic Numbers.Exponents Numbers.Enclosure Numbers.Roots
  Numbers.Polynomial Numbers.Number.
Import ListNotations.
Local Open Scope Z_scope.

(** One axis of the grid. One step of mode 1 turns by the root of exponent [unit_angle]. *)
Record extent := Extent { points : Z; unit_angle : Z }.

Definition grid := list extent.

Definition grid_of (rs : roots) (shape : list Z) :
  grid := map (fun n => Extent n (order rs / n)) shape.

Definition fits_roots (rs : roots) (g : grid) : bool :=
  forallb (fun x => (0 <? points x) && (points x * unit_angle x =? order rs)) g.

(** The [span] points [residue + stride * j] of one axis. *)
Record progression := Progression { residue : Z; stride : Z; span : Z }.

Definition coset := list progression.

Record piece := Piece { support : coset; weights : poly }.

Definition whole_grid (g : grid) : coset := map (fun x => Progression 0 1 (points x)) g.

Fixpoint single_point (g : grid) (index : list Z) : coset :=
  match g, index with
  | x :: g, i :: index => Progression i (points x) 1 :: single_point g index
  | _, _ => []
  end.

Definition on_progression (a : progression) (i : Z) : bool := divides (stride a) (i - residue a).

Fixpoint covers (c : coset) (index : list Z) : bool :=
  match c, index with
  | a :: c, i :: index => if on_progression a i then covers c index else false
  | _, _ => true
  end.

Definition size (c : coset) : Z := fold_right (fun a n => n * span a) 1 c.

Definition same_progression (a b : progression) : bool :=
  if stride a =? stride b then residue a =? residue b else false.

Fixpoint same_coset (c d : coset) : bool :=
  match c, d with
  | [], [] => true
  | a :: c, b :: d => if same_progression a b then same_coset c d else false
  | _, _ => false
  end.

Definition divides_axis (x : extent) (a : progression) : bool :=
  (0 <? stride a) && (stride a * span a =? points x).

(** The least coset that holds both. Nothing is proved of it: [lift] checks its target. *)
Fixpoint hull (g : grid) (c d : coset) : coset :=
  match g, c, d with
  | x :: g, a :: c, b :: d =>
      (if same_progression a b then a
       else let s := Z.gcd (Z.min (stride a) (stride b))
                           (Z.gcd (Z.max (stride a) (stride b)) (residue a - residue b)) in
            Progression (residue a mod s) s (points x / s))
      :: hull g c d
  | _, _, _ => []
  end.

(** The coset of which [c] and [d] are the two halves. *)
Fixpoint parent (c d : coset) : option coset :=
  match c, d with
  | a :: c, b :: d =>
      if same_progression a b then option_map (cons a) (parent c d)
      else match stride a with
           | Zpos (xO step) =>
               if (stride b =? stride a) && (Z.abs (residue a - residue b) =? Zpos step)
                  && same_coset c d
               then Some (Progression (Z.min (residue a) (residue b)) (Zpos step) (2 * span a) :: c)
               else None
           | _ => None
           end
  | _, _ => None
  end.

(** The indicator of [a], as waves on a progression [ratio] times as dense.
    [embed] makes a mode of this axis into a mode of the grid. *)
Definition indicator (embed : exponents -> exponents) (x : extent) (a : progression)
    (ratio : positive) : poly :=
  tabulate (Pos.to_nat ratio) (fun t =>
    let k := t * span a in
    Term (embed (cons_trimmed k [])) [] (- (unit_angle x * k * residue a)) (1 # ratio)).

Definition refines (x : extent) (a b : progression) : option positive :=
  match exact_div (stride a) (Z.to_pos (stride b)) with
  | Some (Zpos ratio) =>
      if divides_axis x a && (Zpos ratio * stride b =? stride a) && on_progression b (residue a)
      then Some ratio else None
  | _ => None
  end.

(** The same weights on the larger coset [d], as terms that are not yet sorted. *)
Fixpoint lift_from (embed : exponents -> exponents) (g : grid) (c d : coset) (p : poly)
    : option poly :=
  match g, c, d with
  | [], [], [] => Some p
  | x :: g, a :: c, b :: d =>
      do rest <- lift_from (fun k => embed (cons_trimmed 0 k)) g c d p;
      if same_progression a b then Some rest
      else do ratio <- refines x a b;
           Some (flat_map (fun s => map (term_mul s) rest) (indicator embed x a ratio))
  | _, _, _ => None
  end.

Definition lift (g : grid) (d : coset) (p : piece) : option poly :=
  lift_from (fun k => k) g (support p) d (weights p).

(** On a coset, modes that differ by its span differ only by a root of unity. *)
Fixpoint reduce_mode (g : grid) (c : coset) (k : exponents) : exponents * Z :=
  match g, c, k with
  | x :: g, a :: c, first :: k =>
      let '(rest, e) := reduce_mode g c k in
      if ((0 <=? first) && (first <? span a)) || negb (divides_axis x a)
      then (cons_trimmed first rest, e)
      else
        let excess :=
          span a * if (first <? 0) && (- first <=? span a) then -1 else first / span a in
        (cons_trimmed (first - excess) rest, e + unit_angle x * excess * residue a)
  | _, _, _ => (k, 0)
  end.

Definition reduce_term (g : grid) (c : coset) (t : term) : term :=
  let '(k, e) := reduce_mode g c (mode t) in Term k (powers t) (angle t + e) (weight t).

(** The piece with the given weights, in normal form. *)
Definition piece_on (rs : roots) (g : grid) (c : coset) (p : poly) : piece :=
  Piece c (normalise rs (map (reduce_term g c) p)).
