(** Checks, mode by mode, that a chain's diagonal solves an equation, exactly or to an order.
    Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Spec.Equation.
From Certgen Require Import Numbers.Enclosure Numbers.Number Numbers.Formula Numbers.PreciseSign.
From Certgen Require Import Fourier.Sums Fourier.Inversion Fourier.Waves Fourier.Modes
  Fourier.Extension Fourier.Solution Fourier.Order.
From Certgen Require Import Spectral.Indices Spectral.Multiplier Spectral.Symbols
  Spectral.Tolerance.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

Record equation := Equation {
  on_output : operator_formula;
  on_input : operator_formula;
  equation_axes : axes_formula;
  (** The order and its constant, if the solver is not exact. *)
  accuracy : option (nat * Q) }.

Definition grid_of (e : equation) : list layout := map fst (equation_axes e).

Definition solved_with (constant : Q -> R) (parameters : list R) (e : equation)
    : vector -> vector -> Prop :=
  match accuracy e with None => solves | Some (p, c) => solves_to_order p (constant c) end
    (operator_value parameters (on_output e)) (operator_value parameters (on_input e))
    (axes_value parameters (equation_axes e)).

(** As a contract states it, with the constant 1. *)
Definition solved := solved_with (fun _ => 1%R).

(** With the constant found, which is at most 1, and one multiplier for each basis function.
    An exact solver has order 2 with the constant 0. *)
Definition solved_sharply (parameters : list R) (e : equation) (g u : vector) : Prop :=
  let '(p, c) := match accuracy e with Some (p, c) => (p, Q2R c) | None => (2%nat, 0%R) end in
  solved_with Q2R parameters e g u /\ c <= 1 /\
  filters_accurately p c (operator_value parameters (on_output e))
    (operator_value parameters (on_input e)) (axes_value parameters (equation_axes e)) g u.

Lemma sharply_solved parameters e g u : solved_sharply parameters e g u -> solved parameters e g u.
Proof.
  unfold solved_sharply, solved, solved_with. destruct (accuracy e) as [[p c]|]; [|easy].
  intros (sharp & at_most_one & _). now apply (solves_to_order_monotone p (Q2R c)).
Qed.

(** * The check *)

Section Check.
Context (s : setting).

Definition agrees (m : number) (other : option number) : bool :=
  match other with Some a => number_equal s m a | None => false end.

Definition check_multiplier (grid : list layout) (order : option (nat * Q)) (table : cosine_table)
    (ratios : list Z -> option number) (k : list Z) (m : number) : bool :=
  if agrees m (alias_mean_number s grid k ratios) then true
  else match order with
       | None => false
       | Some (p, c) =>
           forallb
             (fun halves =>
                match ratios halves with
                | Some exact => check_close s table (tolerance_below p c grid halves) exact m
                | None => false
                end)
             (waves_of grid k)
       end.

(** The diagonal has one value on the mirrors of [k], and that value passes [test]. *)
Definition check_mirrors (d : list Z -> option number) (mirrored : list (list Z))
    (test : number -> bool) :=
  match d (hd [] mirrored) with
  | Some m => forallb (fun K => agrees m (d K)) (tl mirrored) && test m
  | None => false
  end.

Definition well_formed (e : equation) : bool :=
  let even P := forallb (even_orders (map fst (grid_of e))) (map snd P) in
  even (on_output e) && even (on_input e)
  && match accuracy e with Some (_, c) => Qle_bool 0 c && Qle_bool c 1 | None => true end.

Definition cosines_for (order : option (nat * Q)) : cosine_table :=
  if order then cosines s else FMapPositive.PositiveMap.empty _.

(** [d] is the diagonal, at the indices of the extended shape. *)
Definition check_modes (e : equation) (d : list Z -> option number) : bool :=
  let grid := grid_of e in
  match compute_ratios s (on_output e) (on_input e) (equation_axes e) with
  | Some ratios =>
      let table := cosines_for (accuracy e) in
      well_formed e && every_index (map snd grid) (fun k =>
        check_mirrors d (all_mirrors grid k) (check_multiplier grid (accuracy e) table ratios k))
  | None => false
  end.

(** * Soundness *)

Context (parameters : list R) (described : describes s parameters).
Notation denotes := (denotes s parameters).
Notation computes := (computes s parameters).

Lemma agrees_sound m other y z :
  denotes m y -> (forall a, other = Some a -> denotes a z) -> agrees m other = true -> y = z.
Proof.
  destruct other as [a|]; [|discriminate]. intros is_y is_z.
  apply (number_equal_sound _ _ _ _ _ _ is_y (is_z a eq_refl)).
Qed.

Lemma check_mirrors_sound shape d D mirrored test :
  computes shape d D -> mirrored <> [] -> Forall (inside shape) mirrored ->
  check_mirrors d mirrored test = true ->
  (forall K, In K mirrored -> D K = D (hd [] mirrored)) /\
  exists m, denotes m (D (hd [] mirrored)) /\ test m = true.
Proof.
  intros computed nonempty all. destruct all as [|first others within all]; [contradiction|].
  unfold check_mirrors.
  cbn [hd tl]. destruct (d first) as [m|] eqn:is_m; [|discriminate].
  apply (computed _ _ within) in is_m. intros [same passed]%andb_prop. split; [|now exists m].
  rewrite forallb_forall in same. rewrite Forall_forall in all.
  intros K [<-|listed]; [reflexivity|]. symmetry. apply (agrees_sound m (d K)); auto.
Qed.

Definition meets_mode (order : option (nat * Q)) (P Q : operator) (axes : list axis) k (m : C)
    : Prop :=
  match order with
  | None => m = exact_multiplier P Q axes k
  | Some (p, c) => 0 <= Q2R c -> accurate_mode p (Q2R c) P Q axes k m
  end.

Lemma check_multiplier_sound P Q axes order ratios k m z :
  valid_axes axes -> computes_on_waves s parameters axes ratios (ratio P Q) -> denotes m z ->
  check_multiplier (map layout_of axes) order (cosines_for order) ratios k m = true ->
  meets_mode order P Q axes k z.
Proof.
  intros valid computed is_z. unfold check_multiplier. destruct (agrees m _) eqn:same.
  - apply (agrees_sound _ _ _ (exact_multiplier P Q axes k) is_z) in same.
    + destruct order as [[p c]|]; intros _; [now left | exact same].
    + intros a. now apply alias_mean_number_sound.
  - destruct order as [[p c]|]; [|discriminate]. rewrite forallb_forall. intros close sign.
    right. intros halves listed%close.
    destruct (ratios halves) as [exact|] eqn:is_exact; [|discriminate].
    destruct (check_close_sound _ _ _ _ _ _ _ (computed _ _ is_exact) is_z listed)
      as (error & value & small).
    exists error. split; [exact value|].
    eapply Rle_trans; [exact small | now apply tolerance_below_sound].
Qed.

Lemma well_formed_sound e : well_formed e = true ->
  let axes := axes_value parameters (equation_axes e) in
  respects_walls axes (operator_value parameters (on_output e)) /\
  respects_walls axes (operator_value parameters (on_input e)) /\
  match accuracy e with Some (_, c) => 0 <= Q2R c <= 1 | None => True end.
Proof.
  unfold well_formed, respects_walls, operator_value, axes_value, grid_of. cbv zeta.
  rewrite !map_map.
  intros [[first second]%andb_prop range]%andb_prop. split; [exact first|]. split; [exact second|].
  destruct (accuracy e) as [[p c]|]; [|exact I]. rewrite <- Q2R_0, <- Q2R_1.
  now destruct (Qle_bool_spec 0 c), (Qle_bool_spec c 1).
Qed.

(** A checked diagonal acts as one multiplier on each basis function, and that one is right. *)
Theorem check_modes_multiplier e d D :
  let grid := grid_of e in
  let axes := axes_value parameters (equation_axes e) in
  computes (extended_shape grid) d D -> check_modes e d = true ->
  let m k := D (hd [] (all_mirrors grid k)) in
  valid_axes axes /\ well_formed e = true /\
  (forall g,
     equal_on (shape_of axes)
       (fun j => chain (extended_shape grid) D (extend grid g) (embed grid j))
       (filtered axes m g)) /\
  forall k,
    inside (shape_of axes) k ->
    meets_mode (accuracy e) (operator_value parameters (on_output e))
      (operator_value parameters (on_input e)) axes k (m k).
Proof.
  unfold check_modes, grid_of. cbv zeta. rewrite <- (layouts_of_value parameters), shape_of_layouts.
  destruct (compute_ratios _ _ _ _) as [ratios|] eqn:is_ratios; [|discriminate].
  apply (compute_ratios_sound _ _ described) in is_ratios as [valid is_ratios].
  set (axes := axes_value parameters (equation_axes e)) in *.
  intros computed [formed all]%andb_prop.
  pose proof (fun k within =>
                check_mirrors_sound _ _ _ _ _ computed (all_mirrors_nonempty _ k)
                  (all_mirrors_inside axes k within) (every_index_sound _ _ k all within))
    as each.
  repeat split; try assumption.
  - intros g j within. apply chain_of_extension; try assumption. intros k K inner. now apply each.
  - intros k within. destruct (each k within) as (_ & m & is_m & passed).
    now apply (check_multiplier_sound _ _ _ _ ratios _ m).
Qed.

Theorem check_modes_sound e d D g u :
  let grid := grid_of e in
  computes (extended_shape grid) d D -> check_modes e d = true ->
  equal_on (map snd grid) u
    (fun j => chain (extended_shape grid) D (extend grid g) (embed grid j)) ->
  solved_sharply parameters e g u.
Proof.
  intros grid computed checked output.
  destruct (check_modes_multiplier e d D computed checked) as (valid & formed & acts & modes).
  apply well_formed_sound in formed as (even_output & even_input & range).
  unfold grid at 1, grid_of in output.
  rewrite <- (layouts_of_value parameters), shape_of_layouts in output.
  pose proof (fun j within => eq_trans (output j within) (acts g j within)) as filters.
  unfold solved_sharply, solved_with. destruct (accuracy e) as [[p c]|].
  - assert (accurate :
      filters_accurately p (Q2R c) (operator_value parameters (on_output e))
        (operator_value parameters (on_input e)) (axes_value parameters (equation_axes e)) g u).
    { eexists. split; [exact filters|]. intros k within. now apply modes. }
    split; [now apply filtered_solves_to_order | easy].
  - repeat split; [|lra | eexists; split; [exact filters | left; now apply modes]].
    apply filtered_solves; try assumption. intros j within.
    rewrite <- (filtered_ext _ _ _ _ _ modes). now apply filters.
Qed.

End Check.
