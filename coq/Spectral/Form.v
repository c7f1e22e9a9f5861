(** When and how the pieces of a form are merged. Not trusted.

    Pieces merge at once if their hull is barely larger than they are, as in a butterfly.
    Otherwise, as in a direct sum, they wait until [gather] adds them in the order of an FFT.
    They also wait if the hull has a hole: a point where the signal is zero, so that the code
    holds a plain 0 for it. Without that point's term, one wave would spread over every mode. *)
From Coq Require Import ZArith QArith Reals List Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier.
From Certgen Require Import Numbers.Dyadic Numbers.Roots Numbers.Polynomial Numbers.Number.
From Certgen Require Import Spectral.Coset Spectral.CosetProof Spectral.Symmetry Spectral.DirectSum.
From Certgen Require Export Spectral.Signal.
Import ListNotations.

Section Form.
Context (rs : roots) (g : grid) (known : signal).
Local Open Scope Z_scope.

Definition has_hole (c : coset) : bool := existsb (covers c) (holes known).

Fixpoint best_moves (available : list symmetry) (c d : coset) : list symmetry * coset :=
  match available with
  | [] => ([], hull g c d)
  | s :: others =>
      let without := best_moves others c d in
      let image := mirror_coset g (centres s) d in
      if same_coset image d then without
      else let '(moves, target) := best_moves others c image in
           if size target <? size (snd without) then (s :: moves, target) else without
  end.

(** The symmetries that bring [d] nearest to [c], and the hull that results. *)
Definition approach : coset -> coset -> list symmetry * coset := best_moves (symmetries known).

Definition moved (moves : list symmetry) (p : piece) :
  piece := fold_left (fun p s => reflect rs g s p) moves p.

Fixpoint lift_all (target : coset) (f : form) : option poly :=
  match f with
  | [] => Some []
  | first :: rest => do p <- lift g target first; do q <- lift_all target rest; Some (p ++ q)
  end.

Definition merge_on (target : coset) (f : form) : option piece :=
  do p <- lift_all target f;
  Some (symmetrise rs g (symmetries known) (Piece target (normalise rs p))).

Definition merge (allowed : coset -> bool) (a b : piece) : option piece :=
  if same_coset (support a) (support b) then Some (Piece (support a) (add (weights a) (weights b)))
  else let '(moves, target) := approach (support a) (support b) in
       if allowed target then merge_on target [a; moved moves b] else None.

(** The commonest case of [merge], done quickly: [b] on the parent, and the excess on [a]'s half. *)
Definition merge_halves (a b : piece) : option piece :=
  do whole <- parent (support a) (support b);
  if has_hole whole || negb (length (support a) =? length g)%nat then None
  else do excess <- match sub (weights a) (weights b) with
                    | [] => Some []
                    | p => option_map (normalise rs) (lift g whole (Piece (support a) p))
                    end;
       Some (symmetrise rs g (symmetries known) (Piece whole (add (weights b) excess))).

Definition like_a_butterfly (a b : piece) (target : coset) : bool :=
  let '(first, second, both) := (size (support a), size (support b), size target) in
  if both <=? 8 * Z.min first second then
    match exact_div both (Z.to_pos (Z.max first second)) with
    | Some (1 | 2 | 3 | 4 | 5 | 7) => (both =? Z.min first second) || negb (has_hole target)
    | _ => false
    end
  else false.

Definition merge_if_near (a b : piece) : option piece :=
  match merge_halves a b with None => merge (like_a_butterfly a b) a b | found => found end.

(** Merges [p] with one of the first [reach] pieces, and returns the others. *)
Fixpoint find_partner (reach : nat) (p : piece) (f : form) : option (piece * form) :=
  match reach, f with
  | S reach, q :: rest =>
      match merge_if_near q p with
      | Some merged => Some (merged, rest)
      | None => do (merged, others) <- find_partner reach p rest; Some (merged, q :: others)
      end
  | _, _ => None
  end.

Fixpoint insert (fuel : nat) (p : piece) (f : form) : form :=
  if is_zero (weights p) then f
  else match fuel with
       | S fuel => match find_partner 3 p f with
                   | Some (merged, others) => insert fuel merged others
                   | None => p :: f
                   end
       | O => p :: f
       end.

Fixpoint no_longer {A B : Type} (a : list A) (b : list B) : bool :=
  match a, b with [], _ => true | _, [] => false | _ :: a, _ :: b => no_longer a b end.

Definition form_add (a b : form) : form :=
  if no_longer b a then fold_right (insert 4) a b else fold_right (insert 4) b a.

(** * Making one piece of many *)

Definition absorb (f : form) (p : piece) : form :=
  match f with
  | q :: rest => match merge (fun _ => true) q p with
                 | Some merged => merged :: rest
                 | None => p :: f
                 end
  | [] => [p]
  end.

(** Turns each piece towards the hull of those before it. *)
Fixpoint align (c : coset) (f : form) : coset * form :=
  match f with
  | [] => (c, [])
  | p :: rest =>
      let '(moves, wider) := approach c (support p) in
      let '(target, others) := align wider rest in (target, moved moves p :: others)
  end.

Definition merge_at_once (centre : coset) (f : form) : form :=
  let '(target, aligned) := align centre f in
  match merge_on target aligned with Some merged => [merged] | None => f end.

Fixpoint file_under (distance : Z) (p : piece) (rings : list (Z * form)) : list (Z * form) :=
  match rings with
  | [] => [(distance, [p])]
  | (d, ring) :: rest =>
      match distance ?= d with
      | Lt => (distance, [p]) :: rings
      | Eq => (d, p :: ring) :: rest
      | Gt => (d, ring) :: file_under distance p rest
      end
  end.

(** Sorts the pieces by the size of their hull with [centre]. *)
Definition rings_around (centre : coset) (f : form) : list (Z * form) :=
  fold_right (fun p => file_under (size (snd (approach centre (support p)))) p) [] f.

Definition smallest_support (first : piece) (f : form) : coset :=
  fold_left (fun c p => if size (support p) <? size c then support p else c) f (support first).

(** As along an axis whose length is a large prime. *)
Definition no_finer_order (rings : list (Z * form)) : bool :=
  match rings with [_] => true | [(near, _); (far, _)] => 4 * near <? far | _ => false end.

Fixpoint gather_within (depth : nat) (f : form) : form :=
  match depth, f with
  | S depth, first :: _ :: _ :: _ =>
      let centre := smallest_support first f in
      let rings := rings_around centre f in
      if no_finer_order rings then merge_at_once centre f
      else fold_left absorb (flat_map (fun ring => gather_within depth (snd ring)) rings) []
  | _, _ => fold_left absorb f []
  end.

(** Tries each of the [axes] of the grid, from position [axis] on. *)
Fixpoint as_direct_sum (f : form) (axis : nat) (axes : grid) : option piece :=
  match axes, f with
  | x :: others, first :: _ =>
      let is_long :=
        existsb (fun p => (11 <=? prime p) && (points x mod prime p =? 0)) (odd_primes rs)
        && (points x <=? 8 * Z.of_nat (length f)) in
      match (if is_long then as_few_waves rs g known axis x (support first) f else None) with
      | None => as_direct_sum f (S axis) others
      | found => found
      end
  | _, _ => None
  end.

Definition gather (f : form) : form :=
  filter (fun p => negb (is_zero (weights p)))
    match f with
    | _ :: _ :: _ :: _ =>
        match as_direct_sum f 0 g with Some p => [p] | None => gather_within 40 f end
    | _ => gather_within 40 f
    end.

(** The form's weights on the whole grid, in normal form. *)
Definition flatten (f : form) : option poly :=
  match gather f with
  | [] => Some []
  | [p] => option_map weights (merge_on (whole_grid g) [p])
  | _ => None
  end.

(** * Meaning *)

Local Close Scope Z_scope.
Local Open Scope R_scope.
Context (parameters : list R) (X : vector).
Notation piece_value := (piece_value rs parameters g X).
Notation form_value := (form_value rs g parameters X).
Context (fits : fits_roots rs g = true) (right : knows rs g known parameters X).

Lemma approach_symmetric c d : Forall (symmetric rs parameters g X) (fst (approach c d)).
Proof.
  unfold approach. revert d.
  induction (proj1 right) as [|s rest holds _ IH]; intros d; [constructor|].
  cbn [best_moves]. destruct (same_coset _ _); [auto|].
  pose proof (IH (mirror_coset g (centres s) d)). destruct (best_moves rest c (mirror_coset _ _ _)).
  destruct (_ <? _)%Z; [now constructor|auto].
Qed.

Lemma lift_all_sound target f :
  forall p, lift_all target f = Some p -> piece_value (Piece target p) = form_value f.
Proof.
  induction f as [|first rest IH]; intros whole; [intros [= <-]; now apply piece_value_zero|].
  cbn [lift_all Signal.form_value]. destruct (lift g target first) as [p|] eqn:lifted; [|easy].
  destruct (lift_all target rest) as [q|]; [|easy]. intros [= <-].
  rewrite <- (lift_sound _ _ _ fits _ _ _ _ lifted), <- (IH q eq_refl). apply piece_value_sum.
  intros. apply value_app.
Qed.

Lemma merge_on_sound target f m : merge_on target f = Some m -> piece_value m = form_value f.
Proof.
  unfold merge_on. destruct (lift_all target f) as [p|] eqn:lifted; [|easy].
  intros <-%Some_injective.
  rewrite symmetrise_sound, <- (lift_all_sound _ _ _ lifted) by (assumption || apply right).
  apply piece_value_normalise.
Qed.

Lemma moved_sound c d p : piece_value (moved (fst (approach c d)) p) = piece_value p.
Proof.
  unfold moved. revert p.
  induction (approach_symmetric c d) as [|s rest holds _ IH]; intros p; [reflexivity|].
  cbn [fold_left]. now rewrite IH, reflect_sound.
Qed.

Lemma merge_at_once_sound centre f : form_value (merge_at_once centre f) = form_value f.
Proof.
  assert (aligned : forall c, form_value (snd (align c f)) = form_value f).
  { induction f as [|p f IH]; intros c; [reflexivity|]. cbn [align Signal.form_value].
    rewrite <- (moved_sound c (support p) p). destruct (approach _ _) as [moves wider].
    rewrite <- (IH wider). now destruct (align wider f). }
  unfold merge_at_once. specialize (aligned centre). destruct (align centre f) as [target turned].
  destruct (merge_on _ _) eqn:merged; [apply merge_on_sound in merged|]; simpl in *; lra.
Qed.

Lemma merge_sound allowed a b m :
  merge allowed a b = Some m -> piece_value m = piece_value a + piece_value b.
Proof.
  unfold merge. destruct (same_coset _ _) eqn:same.
  - intros <-%Some_injective. rewrite <- (piece_value_same_coset _ _ _ _ _ _ same).
    destruct a. apply piece_value_sum. intros point. apply value_add.
  - rewrite <- (moved_sound (support a) (support b) b). destruct (approach _ _) as [moves target].
    destruct (allowed target); [|easy]. intros ->%merge_on_sound. simpl. lra.
Qed.

Lemma merge_halves_sound a b m :
  merge_halves a b = Some m -> piece_value m = piece_value a + piece_value b.
Proof.
  unfold merge_halves. destruct a as [c p], b as [d q]. cbn [support weights].
  destruct (parent c d) as [whole|] eqn:halves; [|easy]. destruct (has_hole whole); [easy|].
  destruct (Nat.eqb_spec (length c) (length g)) as [lengths|]; [|easy]. cbn [orb negb].
  destruct (match sub p q with [] => _ | _ => _ end) as [excess|] eqn:lifted; [|easy].
  assert (is_excess : piece_value (Piece whole excess) = piece_value (Piece c (sub p q))).
  { destruct (sub p q); [injection lifted as <-; now rewrite !piece_value_zero|].
    destruct (lift _ _ _) as [raw|] eqn:is_raw; [|easy]. apply Some_injective in lifted as <-.
    rewrite <- (lift_sound _ _ _ fits _ _ _ _ is_raw). apply piece_value_normalise. }
  intros <-%Some_injective. rewrite symmetrise_sound by (assumption || apply right).
  rewrite (piece_value_sum _ _ _ _ _ q excess) by (intros; apply value_add).
  rewrite is_excess, (piece_value_parent _ _ _ _ _ _ _ _ halves lengths).
  rewrite (piece_value_sum _ _ _ _ c q (sub p q) p); [ring|]. intros point. rewrite value_sub. ring.
Qed.

Lemma merge_if_near_sound a b m :
  merge_if_near a b = Some m -> piece_value m = piece_value a + piece_value b.
Proof.
  unfold merge_if_near. destruct (merge_halves a b) eqn:halves; [|apply merge_sound].
  intros [= <-]. now apply merge_halves_sound.
Qed.

Lemma find_partner_sound reach p : forall f m others, find_partner reach p f = Some (m, others) ->
  piece_value m + form_value others = piece_value p + form_value f.
Proof.
  induction reach as [|reach IH]; intros [|q rest] m others; try easy.
  cbn [find_partner Signal.form_value].
  destruct (merge_if_near q p) eqn:merged.
  - intros [= <- <-]. apply merge_if_near_sound in merged. lra.
  - destruct (find_partner reach p rest) as [[m' others']|] eqn:later; [|easy].
    intros [= <- <-]. apply IH in later. simpl. lra.
Qed.

Lemma insert_sound fuel : forall p f, form_value (insert fuel p f) = piece_value p + form_value f.
Proof.
  induction fuel as [|fuel IH]; intros p f; cbn [insert];
    (destruct (is_zero _) eqn:zero; [rewrite (piece_value_zero _ _ _ _ _ zero); lra|]);
    [reflexivity|].
  destruct (find_partner _ p f) as [[m others]|] eqn:found; [|reflexivity].
  rewrite IH. now apply find_partner_sound in found.
Qed.

Lemma form_add_sound a b : form_value (form_add a b) = form_value a + form_value b.
Proof.
  assert (inserted : forall f others, form_value (fold_right (insert 4) f others)
                                      = form_value f + form_value others).
  { induction others as [|p others IH]; cbn [fold_right Signal.form_value]; rewrite ?insert_sound;
      lra. }
  unfold form_add. destruct (no_longer b a); rewrite inserted; lra.
Qed.

Lemma absorb_all_sound f : forall start,
  form_value (fold_left absorb f start) = form_value start + form_value f.
Proof.
  induction f as [|p f IH]; intros start; cbn [fold_left Signal.form_value]; [lra|]. rewrite IH.
  destruct start as [|q rest]; cbn [absorb Signal.form_value]; [lra|].
  destruct (merge _ q p) eqn:merged; [apply merge_sound in merged|]; simpl; lra.
Qed.

Lemma rings_around_sound centre f :
  form_value (flat_map snd (rings_around centre f)) = form_value f.
Proof.
  induction f as [|p f IH]; [reflexivity|]. cbn [rings_around fold_right Signal.form_value].
  rewrite <- IH. fold (rings_around centre f).
  generalize (size (snd (approach centre (support p)))).
  intros distance. clear IH.
  induction (rings_around centre f) as [|[d ring] rest IH]; [reflexivity|].
  cbn [file_under].
  destruct (distance ?= d)%Z; cbn [flat_map snd]; rewrite !form_value_app; simpl; lra.
Qed.

Lemma gather_within_sound depth : forall f, form_value (gather_within depth f) = form_value f.
Proof.
  assert (plain : forall f, form_value (fold_left absorb f []) = form_value f).
  { intros f. rewrite absorb_all_sound. simpl. lra. }
  induction depth as [|depth IH]; [exact plain|]. intros [|p [|q [|r f]]]; try apply plain.
  cbn [gather_within]. set (whole := p :: q :: r :: f).
  assert (by_rings : forall rings : list (Z * form),
    form_value (flat_map (fun ring => gather_within depth (snd ring)) rings)
    = form_value (flat_map snd rings)).
  { induction rings as [|ring rings others]; [reflexivity|]. cbn [flat_map].
    now rewrite !form_value_app, IH, others. }
  destruct (no_finer_order _); [apply merge_at_once_sound|].
  now rewrite plain, by_rings, rings_around_sound.
Qed.

Lemma as_direct_sum_sound f whole axes :
  forall axis, as_direct_sum f axis axes = Some whole -> form_value [whole] = form_value f.
Proof.
  induction axes as [|x others later]; intros axis; [discriminate|].
  destruct f as [|first rest]; [discriminate|]. cbn [as_direct_sum].
  destruct (_ && _)%bool; [|apply later].
  destruct (as_few_waves _ _ _ _ _ _ _) eqn:found; [|apply later].
  intros [= <-]. revert found. now apply as_few_waves_sound.
Qed.

Lemma gather_sound f : form_value (gather f) = form_value f.
Proof.
  unfold gather. set (merged := match f with [] => _ | _ => _ end).
  assert (same : form_value merged = form_value f).
  { unfold merged. destruct f as [|p [|q [|r f]]]; try apply gather_within_sound.
    destruct (as_direct_sum _ _ _) eqn:direct; [|apply gather_within_sound].
    exact (as_direct_sum_sound _ _ _ _ direct). }
  rewrite <- same. clear same.
  induction merged as [|p rest IH]; [reflexivity|]. cbn [filter Signal.form_value].
  destruct (is_zero _) eqn:zero; [rewrite (piece_value_zero _ _ _ _ _ zero)|]; simpl; lra.
Qed.

Lemma flatten_sound f p : flatten f = Some p -> piece_value (Piece (whole_grid g) p) = form_value f.
Proof.
  unfold flatten. rewrite <- (gather_sound f). destruct (gather f) as [|q [|]]; [| |easy].
  - intros [= <-]. now apply piece_value_zero.
  - destruct (merge_on _ _) as [m|] eqn:merged; [|easy]. intros <-%Some_injective.
    replace (whole_grid g) with (support m).
    + apply merge_on_sound in merged. now destruct m.
    + revert merged. unfold merge_on. destruct (lift_all _ _); [|easy]. intros <-%Some_injective.
      apply symmetrise_support.
Qed.

(** * Comparing a form with a weighted sum over the whole grid *)

(** Gives the [expected] weights to the holes in [c] that [f] leaves out. *)
Definition fill_holes (c : coset) (expected : poly) (f : form) : form :=
  let left_out k := andb (covers c k) (negb (existsb (fun p => covers (support p) k) f)) in
  map (fun k => piece_on rs g (single_point g k) expected) (filter left_out (holes known)) ++ f.

(** Whether [f] is the piece [p]. Each hole costs a term for each point of [p]'s support. *)
Definition is_piece (p : piece) (f : form) : bool :=
  let filled := fill_holes (support p) (weights p) f in
  match merge_on (support p) (form_map opp [p] ++ filled) with
  | Some difference => is_zero (weights difference)
  | None => false
  end.

Definition has_weights (expected : poly) (f : form) : bool :=
  match flatten (fill_holes (whole_grid g) expected f) with
  | Some actual =>
      let difference := piece_on rs g (whole_grid g) (sub actual expected) in
      is_zero (weights (symmetrise rs g (symmetries known) difference))
  | None => false
  end.

Lemma fill_holes_sound c expected f : form_value (fill_holes c expected f) = form_value f.
Proof.
  unfold fill_holes. induction (proj2 right) as [|k rest [in_range zero] _ IH]; [reflexivity|].
  cbn [filter]. destruct (andb _ _); [|assumption].
  cbn [map app Signal.form_value]. rewrite IH, piece_on_sound by assumption.
  unfold CosetProof.piece_value. cbn [support weights].
  rewrite weighted_sum_point, zero, Cmult_0_l by assumption.
  simpl. lra.
Qed.

Lemma is_piece_sound p f : is_piece p f = true -> form_value f = piece_value p.
Proof.
  unfold is_piece. destruct (merge_on _ _) eqn:merged; [|easy]. apply merge_on_sound in merged.
  intros zero%(piece_value_zero rs parameters g X).
  rewrite form_value_app, fill_holes_sound, (form_map_sound _ _ _ _ _ (- (1))) in merged.
  - cbn [Signal.form_value] in merged. lra.
  - intros point q. rewrite value_opp, RtoC_opp. ring.
Qed.

Lemma has_weights_sound expected f :
  has_weights expected f = true -> form_value f = piece_value (Piece (whole_grid g) expected).
Proof.
  unfold has_weights. destruct (flatten _) as [actual|] eqn:flat; [|easy].
  apply flatten_sound in flat. rewrite fill_holes_sound in flat.
  intros zero%(piece_value_zero rs parameters g X).
  rewrite symmetrise_sound, piece_on_sound in zero by (assumption || apply right).
  rewrite (piece_value_linear _ _ _ _ _ actual expected _ 1 (- (1))) in zero; [lra|].
  intros point. rewrite value_sub, RtoC_opp. ring.
Qed.

End Form.
