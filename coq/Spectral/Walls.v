(** The symmetries that Dirichlet and Neumann axes give to an extended vector, and to its
    spectrum. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Fourier.Sums Fourier.Turn Fourier.Extension.
From Certgen Require Import Numbers.Exponents Numbers.Enclosure Numbers.Roots Numbers.Polynomial.
From Certgen Require Import Spectral.Coset Spectral.CosetProof Spectral.Symmetry.
Import ListNotations.

(** A mirror in one axis, and the sign that it gives to the vector. *)
Record wall := Wall { wall_centres : list (option Z); wall_sign : Z }.

Fixpoint walls (layouts : list layout) : list wall :=
  match layouts with
  | [] => []
  | (boundary, _) :: rest =>
      match boundary with
      | Periodic => []
      | Dirichlet => [Wall [Some 0%Z] (-1)]
      | Neumann => [Wall [Some (-1)%Z] 1]
      end ++ map (fun a => Wall (None :: wall_centres a) (wall_sign a)) (walls rest)
  end.

Definition wall_symmetry (a : wall) : symmetry :=
  Symmetry false (wall_centres a) (rational (inject_Z (wall_sign a))).

Definition about_zero : list (option Z) -> list (option Z) := map (option_map (fun _ => 0%Z)).

Definition twist (sign : Z) : list (option Z) -> exponents :=
  map (fun centre => match centre with Some o => - sign * o | None => 0 end%Z).

Definition spectrum_symmetry (sign : Z) (a : wall) : symmetry :=
  Symmetry false (about_zero (wall_centres a))
    [Term (twist sign (wall_centres a)) [] 0 (inject_Z (wall_sign a))].

Local Open Scope R_scope.
Local Open Scope C_scope.

Definition mirrored_by (g : grid) (X : vector) (a : wall) : Prop :=
  forall j, inside (grid_shape g) j -> X (mirror g (wall_centres a) j) = IZR (wall_sign a) * X j.

Lemma mirror_nowhere g index : mirror g [] index = index.
Proof. now destruct g. Qed.

Lemma extension_mirrored rs layouts : forall v a, In a (walls layouts) ->
  mirrored_by (grid_of rs (extended_shape layouts)) (extend layouts v) a.
Proof.
  induction layouts as [|[boundary n] rest IH]; [easy|].
  intros v a member j (J & tail & -> & range & in_range)%inside_cons. cbn [points] in range.
  cbn [extended_shape grid_of map].
  apply in_app_or in member as [member|(b & <- & member)%in_map_iff].
  - destruct boundary; [easy|..]; destruct member as [<-|[]]; cbn [extended_points] in range;
      cbn [wall_centres wall_sign mirror extend points extended_points]; rewrite mirror_nowhere.
    + destruct (Z.eq_dec J 0) as [->|]; [rewrite Zmod_0_l; cbn [parity Z.eqb]; ring|].
      rewrite Z.sub_0_l, opposite_mod by lia.
      replace (parity _ (2 * (n + 1) - J)) with (-1 * parity (Dirichlet, n) J)%Z
        by (unfold parity; destruct (Z.eqb_spec J 0), (Z.eqb_spec (2 * (n + 1) - J) 0); lia).
      replace (source _ (2 * (n + 1) - J)) with (source (Dirichlet, n) J)
        by (unfold source; destruct (Z.leb_spec J n), (Z.leb_spec (2 * (n + 1) - J) n); lia).
      rewrite mult_IZR, RtoC_mult. ring.
    + rewrite <- (Z.mod_unique_pos (-1 - J) (2 * n) (-1) (2 * n - 1 - J)) by lia.
      replace (source _ (2 * n - 1 - J)) with (source (Neumann, n) J)
        by (unfold source; destruct (Z.ltb_spec J n), (Z.ltb_spec (2 * n - 1 - J) n); lia).
      cbn [parity]. ring.
  - cbn [wall_centres wall_sign mirror extend].
    rewrite (IH _ b member tail in_range : extend _ _ (mirror (map _ (map _ _)) _ _) = _).
    ring.
Qed.

Lemma wall_symmetric rs parameters g X a :
  mirrored_by g X a -> symmetric rs parameters g X (wall_symmetry a).
Proof.
  intros mirrored j in_range. cbn [wall_symmetry centres gain conjugates].
  now rewrite value_rational, Q2R_inject_Z, mirrored.
Qed.

Lemma phase_mirror sign g : forall cs j k,
  inside (grid_shape g) j -> inside (grid_shape g) k ->
  turn (IZR sign * phase (grid_shape g) (mirror g cs j) (mirror g (about_zero cs) k))
  = turn (dot (twist sign cs) (point_of g k)) * turn (IZR sign * phase (grid_shape g) j k).
Proof.
  induction g as [|x g IH]; intros cs j k.
  { intros _ _. cbn [point_of]. rewrite dot_no_point, turn_0. cbn [grid_shape map phase]. ring. }
  intros (a & j' & -> & range & j_inside)%inside_cons (b & k' & -> & _ & k_inside)%inside_cons.
  destruct cs as [|centre cs]; [cbn [about_zero twist map mirror dot]; rewrite turn_0; ring|].
  specialize (IH cs _ _ j_inside k_inside). unfold about_zero, twist, grid_shape in *.
  cbn [map mirror phase dot point_of hd tl]. rewrite !Rmult_plus_distr_l, !turn_plus, IH.
  destruct centre as [o|]; cbn [option_map]; [|rewrite Rmult_0_l, turn_0; ring].
  assert (axis :
    turn (IZR sign * (IZR ((o - a) mod points x) * IZR ((0 - b) mod points x) / IZR (points x)))
    = turn (IZR (- sign * o) * (IZR b / IZR (points x)))
      * turn (IZR sign * (IZR a * IZR b / IZR (points x))));
    [|rewrite axis; ring].
  rewrite <- turn_plus, !Z.mod_eq by lia. set (p := ((o - a) / _)%Z). set (q := ((0 - b) / _)%Z).
  apply (turn_congruent (sign * (p * b - q * (o - a) + p * q * points x))).
  repeat rewrite ?mult_IZR, ?plus_IZR, ?minus_IZR, ?opp_IZR. field. apply not_0_IZR. lia.
Qed.

Lemma spectrum_symmetric rs parameters g X (multiplier : vector) sign a :
  mirrored_by g X a ->
  (forall k,
     inside (grid_shape g) k ->
     multiplier (mirror g (about_zero (wall_centres a)) k) = multiplier k) ->
  symmetric rs parameters g (fun k => multiplier k * dft sign (grid_shape g) X k)
    (spectrum_symmetry sign a).
Proof.
  intros mirrored even k in_range. cbn [spectrum_symmetry centres gain conjugates value].
  unfold term_value. cbn [weight powers angle mode].
  rewrite even, Q2R_inject_Z, magnitude_nil, root_0 by assumption.
  set (turned := turn (dot _ _)).
  transitivity (multiplier k * (IZR (wall_sign a) * turned * dft sign (grid_shape g) X k));
    [f_equal|ring].
  unfold dft. rewrite <- (sum_over_mirror g (wall_centres a)), <- sum_over_scale.
  apply sum_over_ext.
  intros j j_inside. rewrite mirrored, phase_mirror by assumption. fold turned. ring.
Qed.
