(** Polynomials with rational coefficients, constant term first: their integrals, and a computed
    upper bound for their absolute value on an interval. Nothing here is trusted. *)
From Coq Require Import QArith Qabs Qreals Reals Lra List.
From Certgen Require Import Accuracy.Derivatives.
Import ListNotations.
Local Open Scope R_scope.

Lemma Q2R_red q : Q2R (Qred q) = Q2R q.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma Q2R_integer z : Q2R (z # 1) = IZR z.
Proof. unfold Q2R. cbn. field. Qed.

Lemma Q2R_le a b : Qle_bool a b = true -> Q2R a <= Q2R b.
Proof. intros checked. now apply Qle_Rle, Qle_bool_iff. Qed.

Lemma Q2R_zero q : Qeq_bool q 0 = true -> Q2R q = 0.
Proof. intros checked. rewrite <- (Q2R_integer 0). now apply Qeq_eqR, Qeq_bool_eq. Qed.

Lemma Q2R_abs q : Q2R (Qabs q) = Rabs (Q2R q).
Proof.
  destruct q as [n d]. unfold Q2R. cbn. rewrite Rabs_mult, abs_IZR. f_equal.
  symmetry. now apply Rabs_pos_eq, Rlt_le, Rinv_0_lt_compat, IZR_lt.
Qed.

Ltac push_Q2R :=
  repeat first [ rewrite Q2R_red | rewrite Q2R_plus | rewrite Q2R_minus | rewrite Q2R_mult
               | rewrite Q2R_abs | rewrite Q2R_integer ].

Definition polynomial := list Q.

Fixpoint value (p : polynomial) (t : R) : R :=
  match p with [] => 0 | a :: rest => Q2R a + t * value rest t end.

Fixpoint value_at (p : polynomial) (t : Q) : Q :=
  match p with [] => 0%Q | a :: rest => Qred (a + t * value_at rest t) end.

Fixpoint add (p q : polynomial) : polynomial :=
  match p, q with
  | [], _ => q
  | _, [] => p
  | a :: p', b :: q' => Qred (a + b) :: add p' q'
  end.

Definition scale (c : Q) (p : polynomial) : polynomial := map (fun a => Qred (c * a)) p.

Lemma value_at_correct p t : Q2R (value_at p t) = value p (Q2R t).
Proof. induction p as [|a p IH]; cbn [value value_at]; push_Q2R; now rewrite ?IH. Qed.

Lemma value_add t p : forall q, value (add p q) t = value p t + value q t.
Proof.
  induction p as [|a p IH]; intros [|b q]; cbn [add value]; push_Q2R; rewrite ?IH; ring.
Qed.

Lemma value_scale c t p : value (scale c p) t = Q2R c * value p t.
Proof.
  unfold scale. induction p as [|a p IH]; cbn [map value]; push_Q2R; rewrite ?IH; ring.
Qed.

(** * Integration *)

Fixpoint divided (n : positive) (p : polynomial) : polynomial :=
  match p with [] => [] | a :: rest => Qred (a * (1 # n)) :: divided (Pos.succ n) rest end.

Definition primitive (at_zero : Q) (p : polynomial) : polynomial := at_zero :: divided 1 p.

Lemma divided_derives t p : forall k,
  derives (fun s => s ^ S k * value (divided (Pos.of_succ_nat k) p) s) t (t ^ k * value p t).
Proof.
  induction p as [|a p IH]; intros k; cbn [divided value].
  - eapply derives_same; [derive | cbv beta; ring].
  - set (n := Pos.of_succ_nat k).
    apply (derives_ext (fun s => Q2R a / IZR (Zpos n) * s ^ S k
                                 + s ^ S (S k) * value (divided (Pos.succ n) p) s)).
    { intros s. push_Q2R. unfold Q2R. cbn [Qnum Qden pow]. field. split; now apply not_0_IZR. }
    eapply derives_same; [apply derives_plus; [derive | apply (IH (S k))] |].
    cbn [Z.of_nat pow]. fold n. field. now apply not_0_IZR.
Qed.

Lemma primitive_derives c p t : derives (value (primitive c p)) t (value p t).
Proof.
  apply (derives_ext (fun s => Q2R c + s ^ 1 * value (divided 1 p) s)).
  { intros s. cbn [primitive value]. ring. }
  eapply derives_same; [apply derives_plus; [derive | apply (divided_derives t p 0)] | ring].
Qed.

(** * Signs *)

Fixpoint binomial (n : nat) : polynomial :=
  match n with O => [1%Q] | S k => let row := binomial k in add row (0%Q :: row) end.

Lemma value_binomial s n : value (binomial n) s = (1 + s) ^ n.
Proof.
  induction n as [|n IH]; cbn [binomial pow]; rewrite ?value_add; cbn [value]; push_Q2R;
    rewrite ?IH; ring.
Qed.

(** The coefficients in the Bernstein basis of [[0, width]], up to positive factors. *)
Fixpoint bernstein (width : Q) (p : polynomial) : polynomial :=
  match p with
  | [] => []
  | a :: rest => add (scale a (binomial (length p))) (0%Q :: scale width (bernstein width rest))
  end.

Lemma value_bernstein width s t p : t * (1 + s) = Q2R width * s ->
  value (bernstein width p) s = (1 + s) ^ length p * value p t.
Proof.
  intros related. induction p as [|a p IH]; cbn [bernstein]; [cbn; ring |].
  rewrite value_add. cbn [value]. rewrite !value_scale, value_binomial, IH. push_Q2R.
  cbn [length pow]. transitivity ((1 + s) ^ length p * ((1 + s) * Q2R a + t * (1 + s) * value p t)).
  - rewrite related. ring.
  - ring.
Qed.

Definition nonnegative_on (width : Q) (p : polynomial) : bool :=
  forallb (Qle_bool 0) (bernstein width p).

Lemma value_nonnegative s p : 0 <= s -> forallb (Qle_bool 0) p = true -> 0 <= value p s.
Proof.
  intros s_nonnegative. induction p as [|a p IH]; cbn [forallb value]; [lra |].
  intros [first%Q2R_le rest%IH]%andb_prop. rewrite Q2R_integer in first. nra.
Qed.

Lemma nonnegative_on_sound width p t :
  nonnegative_on width p = true -> 0 < t < Q2R width -> 0 <= value p t.
Proof.
  intros checked inside. set (s := t / (Q2R width - t)).
  assert (s_positive : 0 < s) by (apply Rdiv_lt_0_compat; lra).
  apply (value_nonnegative s) in checked; [| lra].
  rewrite (value_bernstein width s t) in checked by (unfold s; field; lra).
  assert (0 < (1 + s) ^ length p) by (apply pow_lt; lra). nra.
Qed.

(** Equal to the absolute value where the Bernstein coefficients have one sign. *)
Definition majorant (width : Q) (p : polynomial) : polynomial :=
  if nonnegative_on width p then p
  else if nonnegative_on width (scale (-1) p) then scale (-1) p
  else map Qabs p.

Lemma value_absolute t p : 0 <= t -> Rabs (value p t) <= value (map Qabs p) t.
Proof.
  intros t_nonnegative. induction p as [|a p IH]; cbn [map value]; [rewrite Rabs_R0; lra |].
  eapply Rle_trans; [apply Rabs_triang |]. rewrite Rabs_mult, (Rabs_pos_eq t), Q2R_abs by lra. nra.
Qed.

Lemma majorant_sound width p t :
  0 < t < Q2R width -> Rabs (value p t) <= value (majorant width p) t.
Proof.
  intros inside. unfold majorant.
  destruct (nonnegative_on width p) eqn:positive.
  { apply (nonnegative_on_sound _ _ t) in positive; [| assumption]. apply Rabs_le. lra. }
  destruct (nonnegative_on width (scale (-1) p)) eqn:negative.
  { apply (nonnegative_on_sound _ _ t) in negative; [| assumption].
    rewrite value_scale, Q2R_integer in *. apply Rabs_le. lra. }
  apply value_absolute. lra.
Qed.
