(** The step of [Spectrum] on quick forms: from one mode of the input to one point of the
    spectrum. Not trusted. *)
From Coq Require Import ZArith Reals List.
From Certgen Require Import C.Semantics Spec.Fourier.
From Certgen Require Import Numbers.Polynomial Numbers.Number Numbers.ElementaryProof
  Numbers.Formula.
From Certgen Require Import Spectral.Indices Spectral.Coset Spectral.CosetProof Spectral.Spectrum
  Spectral.Symbolic Spectral.SymbolicProof Spectral.Phase Spectral.Harmonic Spectral.Quick
  Spectral.Butterfly.
Import ListNotations.

Section QuickSpectrum.
Context (P : plan) (step : Uint63.int).
Notation g := (plan_grid P).

Definition as_mode (u : quick) : option piece :=
  match u with
  | Part (Coefficient OnInput h _ _) _ =>
      if on_whole_grid h
      then match as_piece P step u with Some (OnInput, p) => Some p | _ => None end else None
  | _ => None
  end.

Definition as_point (v : symbolic) : option quick :=
  match at_level P OnSpectrum v with
  | Some (d, f) => Some (recognise P step (Linear OnSpectrum d f))
  | None => None
  end.

Definition on_the_spectrum (u : quick) : option quick :=
  match u with
  | Part (Coefficient OnSpectrum _ _ _) _ => Some u
  | _ => do p <- as_mode u; as_point (Linear OnInput None [p])
  end.

Definition has_fraction_at (p : piece) : bool :=
  existsb
    (fun t =>
       match look_up (grid_shape g) (plan_multipliers P) (index_of_mode (forward_sign P) g (mode t))
       with
       | Some (Number [_] (Some _)) => true
       | _ => false
       end)
    (weights p).

(** A quick form has no divisor. One that is the diagonal's goes if the step is made at once. *)
Definition times_fraction (factor u : quick) : option quick :=
  match factor with
  | General (Known (Number _ (Some _) as a)) =>
      do p <- as_mode u;
      if has_fraction_at p then do v <- scale P a (Linear OnInput None [p]); as_point v else None
  | _ => None
  end.

Local Open Scope R_scope.
Context (parameters : list R) (X multiplier : vector).
Context (holds : plan_holds P parameters X multiplier) (is_first : is_first_phase P step).
Notation is := (quickly_stands_for P parameters X multiplier).
Notation stands_for := (stands_for P parameters X multiplier).
Notation yields := (yields P parameters X multiplier).

Lemma as_mode_sound u x p : is u x -> as_mode u = Some p -> stands_for (Linear OnInput None [p]) x.
Proof.
  intros is_x. destruct u as [| |[|[|] h v q] a| |]; try discriminate. unfold as_mode.
  destruct (on_whole_grid h); [|discriminate].
  destruct (as_piece _ _ _) as [[[|] found]|] eqn:is_p; try discriminate. intros [= <-].
  rewrite <- (as_piece_sound _ _ _ _ _ holds is_first _ _ _ _ is_x is_p). apply piece_stands.
Qed.

Lemma as_point_sound v x : stands_for v x -> yields (as_point v) x.
Proof.
  intros is_x. unfold as_point. destruct (at_level _ _ _) as [[d f]|] eqn:found; [|easy].
  apply yields_some, recognise_sound; try assumption.
  exact (at_level_sound _ _ _ _ holds _ _ _ _ _ is_x found).
Qed.

Theorem on_the_spectrum_sound u x : is u x -> yields (on_the_spectrum u) x.
Proof.
  intros is_x. pose proof (fun p => as_mode_sound u x p is_x) as is_mode.
  destruct u as [| |[|[|] h v q] a| |]; try easy; [|now apply yields_some].
  unfold on_the_spectrum. destruct (as_mode _); [|easy]. now apply as_point_sound, is_mode.
Qed.

Theorem times_fraction_sound factor u c x :
  is factor c -> is u x -> yields (times_fraction factor u) (c * x).
Proof.
  intros is_c is_x. destruct factor as [[[above [below|]]| | |]| | | |]; try easy.
  unfold times_fraction. destruct (as_mode u) as [p|] eqn:is_p; [|easy].
  destruct (has_fraction_at p); [|easy].
  generalize (scale_sound _ _ _ _ holds _ _ _ _ is_c (as_mode_sound _ _ _ is_x is_p)).
  destruct (scale _ _ _); [|easy]. intros (? & [= <-] & scaled). now apply as_point_sound.
Qed.

End QuickSpectrum.
