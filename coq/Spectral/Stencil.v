(** Solvers that use no transform, such as the Thomas algorithm. Not trusted.

    If the chain inverts a short stencil, the input is that stencil of the solution. Written so,
    each value of an elimination is a few entries of the solution, where in terms of the input
    it would be dense. *)
From Coq Require Import ZArith QArith Reals List Bool Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums Fourier.Inversion.
From Certgen Require Import Numbers.Exponents Numbers.Enclosure Numbers.Roots Numbers.Polynomial
  Numbers.Number.
From Certgen Require Import Spectral.Indices Spectral.Coset Spectral.CosetProof Spectral.Symmetry
  Spectral.Walls.
Import ListNotations.

Section Stencil.
Context (rs : roots) (g : grid) (multipliers : table number) (mirrors : list wall).
Notation shape := (grid_shape g).

Definition at_index (p : poly) (k : list Z) : poly := weights (piece_on rs g (single_point g k) p).

Definition reciprocal (k : list Z) : poly :=
  match look_up shape multipliers k with
  | Some (Number [t] d) => mul rs [term_inverse t] (expand d)
  | _ => []
  end.

(** The Fourier coefficients of [1 / multiplier], up to two points away along the first axis. *)
Definition guess_stencil : poly :=
  let wave r := [Term (cons_trimmed r []) [] 0 1] in
  let coefficient r :=
    flat_map (fun k => mul rs (at_index (wave (- r)%Z) k) (reciprocal k)) (indices shape) in
  mul rs (rational (1 # Z.to_pos (cell_count shape)))
    (normalise rs (flat_map (fun r => mul rs (wave r) (sort (coefficient r))) [-2; -1; 0; 1; 2]%Z)).

(** An odd vector has none of a mode that is its own mirror image. *)
Definition is_absent (k : list Z) : bool :=
  existsb (fun a => match wall_centres a with
                    | [Some 0%Z] => (wall_sign a =? -1)%Z && same_index (mirror g [Some 0%Z] k) k
                    | _ => false
                    end) mirrors.

Fixpoint all_invert (stencil : poly) (ks : list (list Z)) : bool :=
  match ks with
  | [] => true
  | k :: rest =>
      if is_absent k
         || match look_up shape multipliers k with
            | Some m => equal (mul rs (at_index stencil k) (numerator m)) (expand (denominator m))
            | None => false
            end
      then all_invert stencil rest else false
  end.

(** The stencil, over the number of points. The first test rules out a spectral diagonal at once. *)
Definition find_stencil : option poly :=
  match shape with
  | [n] =>
      if existsb (fun t => negb (angle t =? 0)%Z) (reciprocal [1%Z]) then
        let stencil := guess_stencil in
        if all_invert stencil (indices shape) then Some (mul rs (rational (1 # Z.to_pos n)) stencil)
        else None
      else None
  | _ => None
  end.

Local Open Scope R_scope.
Local Open Scope C_scope.
Context (parameters : list R) (X multiplier : vector) (sign : Z).
Context (fits : fits_roots rs g = true) (unit_sign : (sign = 1 \/ sign = -1)%Z).
Context (tabulated : forall k m,
  look_up shape multipliers k = Some m -> inside shape k /\ denotes rs parameters m (multiplier k)).
Context (mirrored : forall a, In a mirrors -> mirrored_by g X a).
Notation value := (value rs parameters).

Lemma is_absent_sound k : inside shape k -> is_absent k = true -> dft sign shape X k = 0.
Proof.
  intros in_range ([[|[[| |]|] [|]] odd] & member & checked)%existsb_exists; try discriminate.
  apply andb_prop in checked as [is_odd%Z.eqb_eq fixed%same_index_sound]. cbn [wall_sign] in is_odd.
  subst odd.
  generalize (spectrum_symmetric rs parameters g X (fun _ => 1) sign _ (mirrored _ member)
                (fun _ _ => eq_refl) k in_range).
  cbn [spectrum_symmetry centres gain conjugates wall_centres wall_sign about_zero twist map
       option_map].
  rewrite fixed, Z.mul_0_r. cbn [Polynomial.value]. unfold term_value.
  cbn [weight powers angle mode dot].
  rewrite Q2R_inject_Z, magnitude_nil, root_0, Rmult_0_l, Rplus_0_r, Turn.turn_0.
  destruct (dft sign shape X k) as [re im]. intros opposite. injection opposite as first second.
  complex_parts; lra.
Qed.

Lemma all_invert_sound stencil k :
  inside shape k -> forall ks, In k ks -> all_invert stencil ks = true ->
  value (point_of g k) stencil * (multiplier k * dft sign shape X k) = dft sign shape X k.
Proof.
  intros in_range. induction ks as [|first rest IH]; [easy|]. cbn [all_invert].
  destruct (_ || _) eqn:checked; [|easy]. intros [->|later]; [intros _|auto].
  apply orb_prop in checked as [absent|inverts]; [rewrite is_absent_sound by assumption; ring|].
  destruct (look_up _ _ k) as [m|] eqn:found; [|easy].
  destruct (tabulated _ _ found) as (_ & d & [nonzero is_d] & is_m).
  apply (equal_sound rs parameters (point_of g k)) in inverts. unfold at_index in inverts.
  rewrite value_mul, is_m, is_d, value_piece_on in inverts by (now try apply covers_single_point).
  apply (Cmult_cancel d); [assumption|]. rewrite <- inverts at 2. ring.
Qed.

Theorem find_stencil_sound stencil index :
  find_stencil = Some stencil -> inside shape index ->
  X index
  = dft (- sign) shape (fun k => value (point_of g k) stencil * (multiplier k * dft sign shape X k))
      index.
Proof.
  intros found in_range.
  assert (exists n,
            shape = [n] /\ all_invert guess_stencil (indices shape) = true /\
            stencil = mul rs (rational (1 # Z.to_pos n)) guess_stencil)
    as (n & line & inverts & ->).
  { revert found. unfold find_stencil. destruct shape as [|n [|]]; try discriminate.
    destruct (existsb _ _); [|discriminate]. cbv zeta. destruct (all_invert _ _); [|discriminate].
    intros <-%Some_injective. now exists n. }
  assert (positive : (0 < n)%Z)
    by (apply inside_positive in in_range; rewrite line in in_range; now inversion in_range).
  transitivity (Q2R (1 # Z.to_pos n) * dft (- sign) shape (dft sign shape X) index).
  - rewrite dft_dft, line, Q2R_make, Z2Pos.id by assumption. cbn [cell_count fold_right].
    rewrite Z.mul_1_r, Cmult_assoc, <- RtoC_mult. apply IZR_lt in positive.
    replace (1 / IZR n * IZR n)%R with 1%R by (field; lra). ring.
  - unfold dft at 1 3. rewrite <- sum_over_scale. apply sum_over_ext. intros k k_inside.
    rewrite <- (all_invert_sound _ k k_inside _ (proj2 (in_indices _ _) k_inside) inverts) at 1.
    rewrite value_mul, value_rational. ring.
Qed.

End Stencil.
