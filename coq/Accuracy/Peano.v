(** The error of a rule in one variable, with the sharp constant. Nothing here is trusted.

    A rule is a weighted sum of values and derivatives at rational nodes. If it is zero on
    polynomials of degree below [p], it equals the integral of derivative [p] against the rule's
    Peano kernel. [check_rule] finds that kernel by sweeping from left to right: what the nodes
    passed so far contribute is carried along as a combination of derivatives at the current
    position, and each move costs the integral of the kernel's absolute value over the gap. The
    rule is exact to that degree just when nothing is carried past the last node. A node of
    weight 0 cuts a gap where the kernel changes sign. *)
From Coq Require Import QArith Qabs Qreals Reals Lra Lia List.
From Certgen Require Import Accuracy.Derivatives Accuracy.Polynomial.
Import ListNotations.
Local Open Scope R_scope.

(** [weight] times derivative [order] at [position]. *)
Record node := Node { position : Q; order : nat; weight : Q }.

(** The nodes lie in increasing order within [[low, high]]. *)
Record rule := Rule { degree : nat; low : Q; high : Q; constant : Q; nodes : list node }.

Fixpoint weighted (all : list node) (g : nat -> R -> R) : R :=
  match all with
  | [] => 0
  | n :: rest => Q2R (weight n) * g (order n) (Q2R (position n)) + weighted rest g
  end.

(** * Moving a combination of derivatives *)

Fixpoint dot (coefficients : list R) (values : nat -> R) : R :=
  match coefficients with
  | [] => 0
  | c :: rest => c * values O + dot rest (fun k => values (S k))
  end.

(** Each coefficient as a polynomial in the distance moved: its derivative is minus the one
    before, so that the derivative of the whole combination telescopes. *)
Fixpoint moving (previous : polynomial) (carried : list Q) : list polynomial :=
  match carried with
  | [] => []
  | c :: rest => let next := primitive c (scale (-1) previous) in next :: moving next rest
  end.

Fixpoint kernel (previous : polynomial) (carried : list Q) : polynomial :=
  match carried with
  | [] => previous
  | c :: rest => kernel (primitive c (scale (-1) previous)) rest
  end.

Lemma moving_derives t carried : forall previous g, ladder (length carried) g ->
  derives (fun s => dot (map (fun w => value w s) (moving previous carried)) (fun k => g k s)) t
          (value (kernel previous carried) t * g (length carried) t - value previous t * g O t).
Proof.
  induction carried as [|c carried IH]; intros previous g climbs;
    cbn [moving kernel map dot length].
  - eapply derives_same; [derive | ring].
  - eapply derives_same; [apply derives_plus; [apply derives_mult |] |].
    + apply primitive_derives.
    + apply climbs, Nat.lt_0_succ.
    + apply (IH _ (fun k => g (S k))). intros k s below. apply climbs. cbn. lia.
    + cbv beta. rewrite value_scale, Q2R_integer. ring.
Qed.

Lemma moving_starts carried : forall previous,
  map (fun w => value w 0) (moving previous carried) = map Q2R carried.
Proof.
  induction carried as [|c carried IH]; intros previous; cbn [moving map]; [reflexivity |].
  rewrite IH. f_equal. cbn [primitive value]. ring.
Qed.

Definition moved (gap : Q) (carried : list Q) : list Q :=
  map (fun w => value_at w gap) (moving [] carried).

Definition move_cost (gap : Q) (carried : list Q) : Q :=
  value_at (primitive 0 (majorant gap (kernel [] carried))) gap.

Lemma moved_length gap carried : length (moved gap carried) = length carried.
Proof.
  unfold moved. rewrite map_length. generalize (@nil Q).
  induction carried as [|c carried IH]; intros previous; cbn [moving length]; auto.
Qed.

Lemma move_bound g M a gap carried :
  ladder (length carried) g -> 0 <= Q2R gap ->
  (forall t, a <= t <= a + Q2R gap -> Rabs (g (length carried) t) <= M) ->
  Rabs (dot (map Q2R (moved gap carried)) (fun k => g k (a + Q2R gap))
        - dot (map Q2R carried) (fun k => g k a))
  <= Q2R (move_cost gap carried) * M.
Proof.
  intros climbs forwards bounded.
  set (above := majorant gap (kernel [] carried)).
  assert (shifted : ladder (length carried) (fun k s => g k (a + s))).
  { intros k t below. eapply derives_same; [apply (derives_compose (g k) (fun s => a + s)) |].
    - exact (derives_plus _ _ _ _ _ (derives_constant a t) (derives_id t)).
    - now apply climbs.
    - cbv beta. ring. }
  pose proof (slower_growth _ _ _ _ (Q2R gap) forwards
                (fun t => moving_derives t carried [] _ shifted)
                (fun t => derives_scale M _ t _ (primitive_derives 0 above t))) as growth.
  cbv beta in growth. rewrite moving_starts, Rplus_0_r in growth.
  unfold moved, move_cost. rewrite map_map, value_at_correct.
  rewrite (map_ext _ _ (fun w => value_at_correct w gap)).
  eapply Rle_trans; [apply growth |].
  - intros t inside. cbn [value]. rewrite Rmult_0_l, Rminus_0_r, Rabs_mult, Rmult_comm.
    apply Rmult_le_compat; try apply Rabs_pos; [apply bounded; lra | now apply majorant_sound].
  - fold above. cbn [primitive value]. rewrite Q2R_integer. lra.
Qed.

(** * The sweep *)

Fixpoint take_up (k : nat) (w : Q) (carried : list Q) : list Q :=
  match carried, k with
  | [], _ => []
  | c :: rest, O => Qred (c + w) :: rest
  | c :: rest, S k' => c :: take_up k' w rest
  end.

Lemma take_up_length w carried : forall k, length (take_up k w carried) = length carried.
Proof. induction carried as [|c carried IH]; intros [|k]; cbn [take_up length]; auto. Qed.

Lemma take_up_dot w carried : forall k values,
  dot (map Q2R (take_up k w carried)) values
  = dot (map Q2R carried) values + (if k <? length carried then Q2R w * values k else 0).
Proof.
  induction carried as [|c carried IH]; intros [|k] values;
    cbn [take_up length map dot Nat.ltb Nat.leb]; push_Q2R; try ring.
  rewrite IH. cbn [Nat.ltb Nat.leb]. ring.
Qed.

(** A node of order [p] is not carried: it costs its weight. *)
Fixpoint sweep (p : nat) (high a : Q) (carried : list Q) (all : list node) : option Q :=
  match all with
  | [] => if forallb (fun c => Qeq_bool c 0) carried then Some 0%Q else None
  | Node b k w :: rest =>
      if (Qle_bool a b && Qle_bool b high && (k <=? p))%bool then
        let gap := Qred (b - a) in
        let cost := (move_cost gap carried + if k <? p then 0 else Qabs w)%Q in
        option_map (fun later => Qred (cost + later))
          (sweep p high b (take_up k w (moved gap carried)) rest)
      else None
  end.

Lemma dot_zero carried : forallb (fun c => Qeq_bool c 0) carried = true ->
  forall values, dot (map Q2R carried) values = 0.
Proof.
  induction carried as [|c carried IH]; cbn [forallb map dot]; [reflexivity |].
  intros [first%Q2R_zero rest]%andb_prop values. rewrite first, IH by assumption. ring.
Qed.

Lemma sweep_sound p g M high : ladder p g -> forall all a carried cost,
  length carried = p -> sweep p high a carried all = Some cost ->
  (forall t, Q2R a <= t <= Q2R high -> Rabs (g p t) <= M) ->
  Rabs (dot (map Q2R carried) (fun k => g k (Q2R a)) + weighted all g) <= Q2R cost * M.
Proof.
  intros climbs. induction all as [|[b k w] all IH]; intros a carried cost size swept bounded;
    cbn [sweep weighted position order weight] in *.
  - destruct (forallb _ carried) eqn:zero; [injection swept as <- | discriminate].
    rewrite dot_zero, Rplus_0_r, Rabs_R0, Q2R_integer by assumption. lra.
  - destruct (_ && _ && _)%bool eqn:checks in swept; [| discriminate].
    apply andb_prop in checks as [[forwards%Q2R_le within%Q2R_le]%andb_prop low_order%Nat.leb_le].
    set (gap := Qred (b - a)) in swept.
    assert (arrives : Q2R a + Q2R gap = Q2R b) by (unfold gap; push_Q2R; ring).
    destruct (sweep _ _ _ _ _) as [later|] eqn:rest in swept; [| discriminate].
    apply (f_equal (fun o => match o with Some c => Q2R c | None => 0 end)) in swept.
    cbn [option_map] in swept. rewrite <- swept. push_Q2R.
    apply IH in rest; [| now rewrite take_up_length, moved_length | intros; apply bounded; lra].
    rewrite take_up_dot, moved_length, size in rest.
    pose proof (move_bound g M (Q2R a) gap carried) as move. rewrite size, arrives in move.
    specialize (move climbs ltac:(lra) ltac:(intros; apply bounded; lra)).
    assert (own : Rabs (if k <? p then 0 else Q2R w * g k (Q2R b))
                  <= Q2R (if k <? p then 0 else Qabs w) * M).
    { destruct (Nat.ltb_spec k p); push_Q2R; [rewrite Rabs_R0; lra |].
      replace k with p by lia. rewrite Rabs_mult.
      apply Rmult_le_compat_l; [apply Rabs_pos | apply bounded; lra]. }
    apply Rcomplements.Rabs_le_between in move, rest, own. apply Rabs_le. destruct (k <? p); lra.
Qed.

Definition check_rule (r : rule) : bool :=
  (Qle_bool (low r) (high r) && forallb (fun n => order n <=? degree r) (nodes r) &&
   match sweep (degree r) (high r) (low r) (repeat 0%Q (degree r)) (nodes r) with
   | Some cost => Qle_bool cost (constant r)
   | None => false
   end)%bool.

Theorem check_rule_sound r g M :
  check_rule r = true -> ladder (degree r) g ->
  (forall t, Q2R (low r) <= t <= Q2R (high r) -> Rabs (g (degree r) t) <= M) ->
  Rabs (weighted (nodes r) g) <= Q2R (constant r) * M.
Proof.
  intros [[ordered%Q2R_le _]%andb_prop checked]%andb_prop climbs bounded.
  destruct (sweep _ _ _ _ _) as [cost|] eqn:swept in checked; [apply Q2R_le in checked | easy].
  apply (sweep_sound _ g M _ climbs) in swept; [| apply repeat_length | assumption].
  rewrite dot_zero, Rplus_0_l in swept by (now elim (degree r)).
  assert (0 <= M).
  { apply (Rle_trans _ _ _ (Rabs_pos (g (degree r) (Q2R (low r))))), bounded. lra. }
  nra.
Qed.

(** The central difference has the constant 1/6, and no smaller one. *)
Example central_difference :
  let central c := Rule 3 (-1) 1 c [Node (-1) 0 (-1 # 2); Node 0 1 (-1); Node 1 0 (1 # 2)] in
  check_rule (central (1 # 6)) = true /\ check_rule (central (1666 # 10000)) = false.
Proof. split; reflexivity. Qed.
