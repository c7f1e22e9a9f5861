(** Vectors of integer exponents, padded with zeros without end. Not trusted. *)
From Coq Require Import ZArith Reals List Lra.
Import ListNotations.
Local Open Scope R_scope.

Definition exponents := list Z.

(** Keeps trailing zeros off, so that the zero vector is [[]]. *)
Definition cons_trimmed (a : Z) (v : exponents) : exponents :=
  match a, v with Z0, [] => [] | _, _ => a :: v end.

Fixpoint vadd (u v : exponents) : exponents :=
  match u, v with
  | [], _ => v
  | _, [] => u
  | a :: u, b :: v => cons_trimmed (a + b) (vadd u v)
  end.

Definition vneg : exponents -> exponents := map Z.opp.

Fixpoint unit_vector (axis : nat) (a : Z) : exponents :=
  match axis with O => cons_trimmed a [] | S before => cons_trimmed 0 (unit_vector before a) end.

Fixpoint vsign (v : exponents) : comparison :=
  match v with [] => Eq | Z0 :: v => vsign v | Zpos _ :: _ => Gt | Zneg _ :: _ => Lt end.

(** Lexicographic order. *)
Fixpoint vcompare (u v : exponents) : comparison :=
  match u, v with
  | [], _ => CompOpp (vsign v)
  | _, [] => vsign u
  | a :: u, b :: v => match (a ?= b)%Z with Eq => vcompare u v | other => other end
  end.

Definition veqb (u v : exponents) : bool := match vcompare u v with Eq => true | _ => false end.

Fixpoint dot (v : exponents) (xs : list R) : R :=
  match v with [] => 0 | a :: v => IZR a * hd 0 xs + dot v (tl xs) end.

Lemma dot_cons_trimmed a v xs : dot (cons_trimmed a v) xs = dot (a :: v) xs.
Proof. destruct a, v; simpl; lra. Qed.

Lemma dot_no_point v : dot v [] = 0.
Proof. induction v as [|a v IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma dot_vadd u : forall v xs, dot (vadd u v) xs = dot u xs + dot v xs.
Proof.
  induction u as [|a u IH]; intros [|b v] xs; try (simpl; lra).
  cbn [vadd]. rewrite dot_cons_trimmed. simpl. rewrite IH, plus_IZR. ring.
Qed.

Lemma dot_vneg v : forall xs, dot (vneg v) xs = - dot v xs.
Proof. induction v as [|a v IH]; intros xs; simpl; [lra|]. rewrite IH, opp_IZR. ring. Qed.

Lemma dot_unit_vector axis a : forall xs, dot (unit_vector axis a) xs = IZR a * nth axis xs 0.
Proof.
  induction axis as [|axis IH]; intros xs; cbn [unit_vector]; rewrite dot_cons_trimmed; simpl.
  - destruct xs; simpl; ring.
  - rewrite IH. destruct xs, axis; simpl; ring.
Qed.

Lemma dot_vsign v : forall xs, vsign v = Eq -> dot v xs = 0.
Proof.
  induction v as [|[| |] v IH]; intros xs zero; try easy. simpl. rewrite IH by exact zero. ring.
Qed.

Lemma dot_vcompare u : forall v xs, vcompare u v = Eq -> dot u xs = dot v xs.
Proof.
  induction u as [|a u IH]; intros v xs same.
  - rewrite (dot_vsign v); [reflexivity|]. simpl in same. now destruct (vsign v).
  - destruct v as [|b v]; [now rewrite dot_vsign|].
    simpl in *. destruct (Z.compare_spec a b) as [->| |]; try easy. now rewrite (IH v).
Qed.
