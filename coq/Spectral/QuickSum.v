(** Sums of quick forms, with the irregular places of a solver: where its second transform
    starts, where a coset is its own mirror image, and where a mode is dropped. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lra Uint63 FMapPositive.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier.
From Certgen Require Import Numbers.Polynomial Numbers.Elementary Numbers.Formula.
From Certgen Require Import Spectral.Coset Spectral.CosetProof Spectral.Symmetry Spectral.Form
  Spectral.Symbolic Spectral.SymbolicProof Spectral.Phase Spectral.Harmonic Spectral.Quick
  Spectral.Butterfly Spectral.RealInput Spectral.QuickSpectrum.
Import ListNotations.

Section QuickSum.
Context (P : plan) (step : int).
Notation g := (plan_grid P).
Notation as_piece := (as_piece P step).
Notation on_the_spectrum := (on_the_spectrum P step).
Local Open Scope lazy_bool_scope.

(** The halves may fit only once a symmetry has turned one of them round. *)
Definition add_mirrored (u v : quick) : option quick :=
  match u, v with
  | Part (Coefficient _ h _ _) _, Part (Coefficient _ k _ _) _ =>
      if same_spacings h k then
        do (l, p) <- as_piece v;
        first_some (fun s => match reflect P g s p with
                             | Piece c [t] => do image <- part_for P step l c t; add_halves u image
                             | _ => None
                             end) (symmetries (signal_at P l))
      else None
  | _, _ => None
  end.

(** Where the signal has a hole, [u] may be a wave on the other half of [v]'s coset that lacks the
    hole's term. That is so only in the first stages, and from then on the wave is whole. *)
Definition add_across_hole (u v : quick) : option quick :=
  match v, holes (spectrum_signal P) with
  | Part (Coefficient OnSpectrum h p q) a, _ :: _ =>
      let completing angle half :=
        let guess := Part (Coefficient OnSpectrum half p q) angle in
        do (_, whole) <- as_piece guess;
        if (Coset.size (support whole) <=? 8)%Z then
          match at_level P OnSpectrum (general P step u) with
          | Some (None, f) =>
              if is_piece P g (spectrum_signal P) whole f then add_halves guess v else None
          | _ => None
          end
        else None in
      first_some (fun half => completing a half ?? completing (a + half_turn)%uint63 half)
        (first_halves h)
  | _, _ => None
  end.

(** As in [Symbolic.add_linear]. *)
Definition starts_second_transform (u v : quick) : bool :=
  match u, v, plan_multipliers P with
  | Part (Coefficient l h _ _) _, Part (Coefficient m k _ _) _, PositiveMap.Node _ _ _ =>
      match l, m with
      | OnInput, OnInput => on_whole_grid h &&& on_whole_grid k &&& negb (same_unsigned_mode h k)
      | OnSpectrum, OnSpectrum => false
      | _, _ => true
      end
  | _, _, _ => false
  end.

Definition add_unlike (u v : quick) : option quick :=
  add_on_real_input P u v ?? add_mirrored u v ?? add_across_hole u v ?? add_across_hole v u.

Definition quick_sum (u v : quick) : option quick :=
  match u, v with
  | Zero, other | other, Zero => Some other
  | Offset p q a, other | other, Offset p q a => add_to_offset p q a other
  | Mean b p q, Mean c r s =>
      if same_base b c
      then do a <- rotation (if b then true else false) p q r s; Some (turned b a)
      else add_on_real_input P u v
  | _, _ =>
      add_halves u v ??
      if starts_second_transform u v
      then do u <- on_the_spectrum u; do v <- on_the_spectrum v; add_halves u v ?? add_unlike u v
      else add_unlike u v
  end.

(** * Soundness *)

Local Open Scope R_scope.
Context (parameters : list R) (X multiplier : vector).
Context (holds : plan_holds P parameters X multiplier) (is_first : is_first_phase P step).
Notation is := (quickly_stands_for P parameters X multiplier).
Notation yields := (yields P parameters X multiplier).
Notation base_value := (base_value P parameters X multiplier).
Notation piece_value l := (piece_value P parameters g (vector_at_level P X multiplier l)).
Let fits := plan_fits _ _ _ _ holds.
Let as_piece_sound := as_piece_sound _ _ _ _ _ holds is_first.
Let on_the_spectrum_sound := on_the_spectrum_sound _ _ _ _ _ holds is_first.

Lemma add_mirrored_sound u v x y : is u x -> is v y -> yields (add_mirrored u v) (x + y).
Proof.
  intros is_x is_y. destruct u as [| |[|] ?| |], v as [| |[|] ?| |]; try easy. unfold add_mirrored.
  destruct (same_spacings _ _); [|easy]. destruct (as_piece _) as [[m p]|] eqn:is_p; [|easy].
  apply (as_piece_sound _ _ _ _ is_y) in is_p as <-. apply yields_first.
  refine (Forall_impl _ _ (proj1 (plan_knows _ _ _ _ holds m))). intros s symmetric.
  rewrite <- (reflect_sound _ _ _ fits _ _ p symmetric).
  destruct (reflect P g s p) as [c [|t [|]]]; try easy.
  destruct (part_for _ _ _ _ _) eqn:image; [|easy].
  apply add_halves_sound; eauto using part_for_sound.
Qed.

Lemma add_across_hole_sound u v x y : is u x -> is v y -> yields (add_across_hole u v) (x + y).
Proof.
  intros is_x%(general_sound _ step _ _ _ holds is_first) is_y.
  destruct v as [| |[|[|] h p q] a| |]; try easy. unfold add_across_hole.
  destruct (holes _); [easy|].
  apply yields_first, Forall_forall. intros half _.
  apply yields_or; (destruct (as_piece _) as [[m whole]|] eqn:is_whole; [|easy]);
    (destruct (_ <=? _)%Z; [|easy]); (destruct (at_level _ _ _) as [[[|] f]|] eqn:is_f; try easy);
    (destruct (is_piece _ _ _ _ _) eqn:same; [|easy]); (apply add_halves_sound; [|assumption]).
  all: apply (at_level_sound _ _ _ _ holds _ _ _ _ _ is_x), (whole_form_value _ _ _ _ _ f) in is_f
    as ->.
  all: rewrite (is_piece_sound _ _ _ _ _ fits (plan_knows _ _ _ _ holds OnSpectrum) _ _ same).
  all: replace OnSpectrum with m at 2
         by (cbn [Quick.as_piece] in is_whole; destruct (piece_for _ _ _ _ _ _); congruence).
  all: refine (as_piece_sound _ _ _ _ _ is_whole); reflexivity.
Qed.

Lemma add_unlike_sound u v x y : is u x -> is v y -> yields (add_unlike u v) (x + y).
Proof.
  intros is_x is_y. apply yields_or; [now apply add_on_real_input_sound|].
  apply yields_or; [now apply add_mirrored_sound|].
  apply yields_or; [|rewrite Rplus_comm]; now apply add_across_hole_sound.
Qed.

Theorem quick_sum_sound u v x y : is u x -> is v y -> yields (quick_sum u v) (x + y).
Proof.
  intros is_x is_y.
  assert (of_parts :
    yields
      (add_halves u v ??
       if starts_second_transform u v
       then do u <- on_the_spectrum u; do v <- on_the_spectrum v; add_halves u v ?? add_unlike u v
       else add_unlike u v)
      (x + y)).
  { apply yields_or; [now apply add_halves_sound|].
    destruct (starts_second_transform u v); [|now apply add_unlike_sound].
    destruct (on_the_spectrum u) eqn:first, (on_the_spectrum v) eqn:second; try easy.
    apply (on_the_spectrum_sound _ _ is_x) in first.
    apply (on_the_spectrum_sound _ _ is_y) in second.
    apply yields_or; [now apply add_halves_sound|now apply add_unlike_sound]. }
  destruct u as [| | |b p q|], v as [| | |c r s|]; try exact of_parts; clear of_parts;
    cbn [quick_sum].
  all: try (apply yields_some; rewrite (is_x : x = 0), Rplus_0_l; exact is_y).
  all: try (apply yields_some; rewrite (is_y : y = 0), Rplus_0_r; exact is_x).
  all: try (now apply add_to_offset_sound).
  all: try (rewrite Rplus_comm; now apply add_to_offset_sound).
  destruct (same_base b c) eqn:same; [|now apply add_on_real_input_sound].
  destruct (rotation _ _ _ _ _) as [a|] eqn:rotates; [|easy].
  apply yields_some. rewrite (is_x : x = _), (is_y : y = _), <- (same_base_sound _ _ _ _ _ _ same).
  rewrite (fun real => rotation_sound _ (base_value b) real _ _ _ _ _ rotates) by now destruct b.
  apply turned_sound.
Qed.

End QuickSum.
