(** Limits on the sizes of the parameters, and so on products of their powers. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lra Lia.
From Certgen Require Import Numbers.Exponents Numbers.Enclosure.
Import ListNotations.
Local Open Scope R_scope.

(** Lower bounds on a size and on its reciprocal. Zero says nothing. *)
Record size_limit := SizeLimit { least : Q; least_reciprocal : Q }.

Definition respects (l : size_limit) (size : R) : Prop :=
  Q2R (least l) <= size /\ Q2R (least_reciprocal l) * size <= 1.

Fixpoint sizes_within (limits : list size_limit) (parameters : list R) : Prop :=
  match limits with
  | [] => True
  | l :: rest => respects l (Rabs (hd 0 parameters)) /\ sizes_within rest (tl parameters)
  end.

Definition typical (l : size_limit) : Q :=
  if negb (Qle_bool (least_reciprocal l) 0) then (/ least_reciprocal l)%Q
  else if negb (Qle_bool (least l) 0) then least l else 1%Q.

Definition is_sensible (l : size_limit) : bool :=
  Qle_bool 0 (least l) && Qle_bool 0 (least_reciprocal l) && negb (Qle_bool (typical l) 0)
  && Qle_bool (least l) (typical l) && Qle_bool (least_reciprocal l * typical l) 1.

(** A size that breaks its limit counts as a typical one. So no lemma about numbers has to
    assume the limits, except the one that ties an indeterminate to its parameter. *)
Definition confined (l : size_limit) (size : R) : R :=
  if Rlt_dec 0 size then
    if Rle_dec (Q2R (least l)) size then
      if Rle_dec (Q2R (least_reciprocal l) * size) 1 then size else Q2R (typical l)
    else Q2R (typical l)
  else Q2R (typical l).

Fixpoint log_sizes (limits : list size_limit) (parameters : list R) : list R :=
  match limits with
  | [] => map (fun x => ln (Rabs x)) parameters
  | l :: rest => ln (confined l (Rabs (hd 0 parameters))) :: log_sizes rest (tl parameters)
  end.

Definition least_power (l : size_limit) (k : Z) : Q :=
  if is_sensible l then power (if (0 <=? k)%Z then least l else least_reciprocal l) (Z.abs_nat k)
  else 0%Q.

Fixpoint least_product (limits : list size_limit) (v : exponents) : Q :=
  match v, limits with
  | [], _ => 1%Q
  | k :: v, l :: limits => (least_power l k * least_product limits v)%Q
  | _ :: _, [] => 0%Q
  end.

Lemma log_sizes_within limits : forall parameters i,
  sizes_within limits parameters -> nth i parameters 0 <> 0 ->
  exp (nth i (log_sizes limits parameters) 0) = Rabs (nth i parameters 0).
Proof.
  induction limits as [|l rest others]; intros parameters i limited nonzero.
  - clear limited. revert parameters nonzero.
    induction i as [|i later]; intros [|x xs] nonzero; try easy; [|now apply later].
    now apply exp_ln, Rabs_pos_lt.
  - destruct parameters as [|x xs]; [now destruct i|]. destruct limited as [[low high] limited].
    destruct i as [|i]; [|now apply (others xs)]. apply Rabs_pos_lt in nonzero.
    cbn [log_sizes nth hd] in *. unfold confined.
    destruct (Rlt_dec _ _); repeat destruct (Rle_dec _ _); try contradiction.
    now apply exp_ln.
Qed.

Lemma confined_respects l size :
  is_sensible l = true ->
  0 <= Q2R (least l) /\ 0 <= Q2R (least_reciprocal l) /\ 0 < confined l size /\
  respects l (confined l size).
Proof.
  unfold is_sensible, confined, respects.
  repeat match goal with |- context [Qle_bool ?a ?b] =>
    destruct (Qle_bool_spec a b); try discriminate
  end.
  rewrite ?Q2R_mult, ?Q2R_0, ?Q2R_1 in *.
  destruct (Rlt_dec _ _); repeat destruct (Rle_dec _ _); lra.
Qed.

Lemma least_power_sound l k size :
  0 <= Q2R (least_power l k) <= exp (IZR k * ln (confined l size)).
Proof.
  unfold least_power. destruct (is_sensible l) eqn:sensible.
  2:{ rewrite Q2R_0. split; [lra | apply Rlt_le, exp_pos]. }
  destruct (confined_respects l size sensible) as (low & high & positive & above & below).
  set (x := confined l size) in *. rewrite Q2R_power, exp_power by assumption.
  destruct (0 <=? k)%Z; (split; [now apply pow_le | apply pow_incr]); [lra|].
  split; [assumption|]. apply Rmult_le_reg_r with x; [|rewrite Rinv_l]; lra.
Qed.

Lemma least_product_sound v : forall limits parameters,
  0 <= Q2R (least_product limits v) <= exp (dot v (log_sizes limits parameters)).
Proof.
  induction v as [|k v others]; intros [|l limits] parameters; cbn [least_product];
    try (cbn [dot]; rewrite Q2R_1, exp_0; lra).
  - rewrite Q2R_0. split; [lra | apply Rlt_le, exp_pos].
  - cbn [dot log_sizes hd tl]. rewrite Q2R_mult, exp_plus.
    pose proof (least_power_sound l k (Rabs (hd 0 parameters))).
    pose proof (others limits (tl parameters)). nra.
Qed.
