(** The error of a rule whose points are any real numbers, in any order and not necessarily
    distinct: uneven grids, interpolation anywhere, Gauss's nodes. Nothing here is trusted.

    Taylor's formula is taken in Newton's form, about one point after another. If a rule [B] is
    zero on constants, then shrinking its points towards [z] changes it at the rate at which the
    rule [g |-> B ((t - z) g)] acts on the derivative. After [p] such steps, what is left acts on
    derivative [p] and costs its weights over [p!]. With [p + 1] conditions that is the remainder
    of Hermite interpolation, which is sharp. *)
From Coq Require Import ZArith Reals Lra Lia List.
From Certgen Require Import Spec.Calculus Accuracy.Algebra Accuracy.Derivatives.
Import ListNotations.
Local Open Scope R_scope.

(** [amount] times derivative [level] at the point with the index [site]. *)
Record summand := Summand { amount : R; level : nat; site : nat }.

Section Points.
Variable point : nat -> R.

Fixpoint acting (rule : list summand) (g : nat -> R -> R) : R :=
  match rule with
  | [] => 0
  | Summand w k i :: rest => w * g k (point i) + acting rest g
  end.

Fixpoint on_constants (rule : list summand) : R :=
  match rule with
  | [] => 0
  | Summand w O _ :: rest => w + on_constants rest
  | _ :: rest => on_constants rest
  end.

(** Leibniz's rule, for a factor [t - point z]. *)
Fixpoint times (z : nat) (rule : list summand) : list summand :=
  match rule with
  | [] => []
  | Summand w k i :: rest =>
      let lower := match k with
                   | O => times z rest
                   | S j => Summand (w * IZR (Z.of_nat k)) j i :: times z rest
                   end in
      if i =? z then lower else Summand (w * (point i - point z)) k i :: lower
  end.

Definition is_smooth_enough (p z : nat) (rule : list summand) : bool :=
  forallb (fun s => (site s =? z) || (level s <? p))%bool rule.

Fixpoint at_values (remainder : list (R * nat)) (g : R -> R) : R :=
  match remainder with [] => 0 | (w, i) :: rest => w * g (point i) + at_values rest g end.

Fixpoint mass (remainder : list (R * nat)) : R :=
  match remainder with [] => 0 | (w, _) :: rest => Rabs w + mass rest end.

Fixpoint descends (centres : list nat) (rule : list summand) (remainder : list (R * nat)) : Prop :=
  match centres with
  | [] => forall g, acting rule g = at_values remainder (g O)
  | z :: later =>
      is_smooth_enough (length centres) z rule = true /\ on_constants rule = 0 /\
      descends later (times z rule) remainder
  end.

Definition shrunk (z s : R) (g : nat -> R -> R) : nat -> R -> R :=
  fun k t => s ^ k * g k (z + s * (t - z)).

Lemma shrunk_ladder p z s g : ladder p g -> ladder p (shrunk z s g).
Proof.
  intros climbs k t below. unfold shrunk. eapply derives_same.
  - apply derives_scale, (derives_compose (g k) (fun t => z + s * (t - z))); [derive |].
    now apply climbs.
  - cbn [pow]. ring.
Qed.

Lemma power_derives k s : derives (fun s => s ^ k) s (IZR (Z.of_nat k) * s ^ pred k).
Proof. rewrite <- INR_IZR_INZ. apply derives_lim, derivable_pt_lim_pow. Qed.

Lemma shrinking_derives p z g s rule : ladder p g -> is_smooth_enough p z rule = true ->
  derives (fun s => acting rule (shrunk (point z) s g)) s
          (acting (times z rule) (shrunk (point z) s (fun k => g (S k)))).
Proof.
  intros climbs. induction rule as [|[w k i] rule IH]; [intros _; exact (derives_constant 0 s) |].
  intros [enough rest%IH]%andb_prop. cbn [site level] in enough. cbn [acting times].
  assert (moves : derives (fun s => g k (point z + s * (point i - point z))) s
                    (g (S k) (point z + s * (point i - point z)) * (point i - point z))).
  { destruct (Nat.eqb_spec i z) as [-> | _].
    - apply (derives_ext (fun _ => g k (point z))); [intros; f_equal; ring |].
      eapply derives_same; [apply derives_constant | ring].
    - now apply derives_along, climbs, Nat.ltb_lt. }
  eapply derives_same.
  - apply derives_plus; [apply derives_scale | exact rest].
    exact (derives_mult _ _ _ _ _ (power_derives k s) moves).
  - destruct (Nat.eqb_spec i z) as [-> | _], k; cbn [acting pred]; unfold shrunk;
      try change (Z.of_nat 0) with 0%Z; ring.
Qed.

Lemma shrunk_by_one z g rule : acting rule (shrunk z 1 g) = acting rule g.
Proof.
  induction rule as [|[w k i] rule IH]; cbn [acting]; [reflexivity |].
  rewrite IH. unfold shrunk. rewrite pow1, !Rmult_1_l. now rewrite Rplus_minus.
Qed.

Lemma shrunk_to_a_point z g rule : acting rule (shrunk z 0 g) = on_constants rule * g O z.
Proof.
  induction rule as [|[w [|k] i] rule IH]; cbn [acting on_constants]; rewrite ?IH; unfold shrunk;
    rewrite ?Rmult_0_l, ?Rplus_0_r; cbn [pow]; ring.
Qed.

Variable inside : R -> Prop.
Hypothesis convex : forall a b s, inside a -> inside b -> 0 < s < 1 -> inside (a + s * (b - a)).
Hypothesis points_inside : forall i, inside (point i).

Lemma descends_sound remainder centres : forall rule g M,
  descends centres rule remainder -> ladder (length centres) g ->
  (forall t, inside t -> Rabs (g (length centres) t) <= M) ->
  Rabs (acting rule g) <= mass remainder * M / INR (fact (length centres)).
Proof.
  induction centres as [|z centres IH]; intros rule g M checked climbs bounded.
  - rewrite checked. clear checked. cbn [length fact INR] in *.
    induction remainder as [|[w i] remainder IH]; cbn [at_values mass]; [rewrite Rabs_R0; lra |].
    pose proof (bound_add w (bounded _ (points_inside i)) IH). lra.
  - destruct checked as (enough & balanced & checked). cbn [length] in *.
    set (p := length centres) in *. set (c := mass remainder * M / INR (fact (S p))).
    pose proof (slower_growth _ _ _ _ 1 Rle_0_1
                  (fun s => shrinking_derives _ z g s rule climbs enough)
                  (fun s => derives_scale c _ s _ (power_derives (S p) s))) as growth.
    cbv beta in growth. rewrite shrunk_by_one, shrunk_to_a_point, balanced, pow1 in growth.
    rewrite Rmult_0_l, Rminus_0_r in growth. eapply Rle_trans; [apply growth | cbn [pow]; lra].
    intros s between. eapply Rle_trans; [apply (IH _ _ (s ^ p * M) checked) |].
    + apply shrunk_ladder. intros k t below. apply climbs. lia.
    + intros t within. unfold shrunk. rewrite Rabs_mult, Rabs_pos_eq by (apply pow_le; lra).
      apply Rmult_le_compat_l; [apply pow_le; lra | auto].
    + apply Req_le. unfold c. rewrite fact_simpl, mult_INR, <- INR_IZR_INZ. cbn [pred]. field.
      split; [apply INR_fact_neq_0 | now apply not_0_INR].
Qed.
End Points.

(** Where the derivative is bounded: everywhere, or on an interval. *)
Definition in_range (range : option (R * R)) (t : R) : Prop :=
  match range with None => True | Some (low, high) => low <= t /\ t <= high end.

Fixpoint factorial (p : nat) : Z :=
  match p with O => 1 | S k => Z.of_nat p * factorial k end.

Lemma factorial_correct p : IZR (factorial p) = INR (fact p).
Proof.
  induction p as [|p IH]; [reflexivity |]. cbn [factorial].
  now rewrite fact_simpl, mult_INR, mult_IZR, IH, <- INR_IZR_INZ.
Qed.

(** Along the axis that stands between [first] and [last]. *)
Theorem newton_bound {arity p f} (holds : differentiable arity p f) before after first last
    range x points centres rule remainder M scale :
  let g k t := f (before ++ k :: after) (first ++ t :: last) in
  let point i := nth i (x :: points) x in
  ((length before =? length first) && (length after =? length last)
   && (length first + S (length last) =? arity)
   && (list_sum before + length centres + list_sum after <=? p)
   && (factorial (length centres) =? scale)%Z)%bool = true ->
  (forall t, in_range range t -> Rabs (g (length centres) t) <= M) ->
  Forall (in_range range) (x :: points) ->
  descends point centres rule remainder ->
  Rabs (acting point rule g) <= mass remainder * M / IZR scale.
Proof.
  intros g point. rewrite !Bool.andb_true_iff, !Nat.eqb_eq, Nat.leb_le, Z.eqb_eq.
  intros ((((same_before & same_after) & same_arity) & total) & <-) bounded within checked.
  rewrite factorial_correct. apply (descends_sound point (in_range range)); try assumption.
  - destruct range as [[low high]|]; cbn; [intros; nra | easy].
  - intros i. rewrite Forall_forall in within. apply within.
    unfold point. destruct (nth_in_or_default i (x :: points) x) as [listed | ->]; cbn; auto.
  - intros k t below. apply holds; try assumption; [now rewrite app_length |].
    rewrite list_sum_app. change (list_sum (k :: after)) with (k + list_sum after)%nat. lia.
Qed.

Ltac each_in_range :=
  lazymatch goal with
  | |- Forall _ [] => apply Forall_nil
  | |- _ => apply Forall_cons; [first [exact I | split; assumption] | each_in_range]
  end.

(** [bound] is [newton_bound] with its data. Leaves identities of plain arithmetic. *)
Ltac newton bound bounded :=
  refine (bound eq_refl bounded _ _); [each_in_range |];
  cbv beta iota zeta delta [descends acting on_constants times at_values nth app Nat.eqb
                            Z.of_nat Pos.of_succ_nat Pos.succ].
