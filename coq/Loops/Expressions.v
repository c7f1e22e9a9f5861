(** Symbolic evaluation of an expression, steered by hints. Not trusted.

    Each function here gives the conditions under which its hints are right, followed by what
    [next] asks of the result. Nothing is computed on symbolic values, and nothing branches. *)
From Coq Require Import ZArith QArith Reals List Bool Lia.
From Certgen Require Import C.Syntax C.Integers C.Memory C.Semantics C.Exact.
From Certgen Require Import Loops.Table Loops.Layout Loops.Regions Loops.Operations.
Import ListNotations.
Local Open Scope Z_scope.

Section Generic.
Context {V : Type} {M : mode V}.
Notation hint := (@hint V).
Notation checker := (@checker V).
Notation region := (@region V).
Notation view := (@view V).

Definition registers_hold (known : table (value V)) (r : registers V) : Prop :=
  forall x v, find known x = Some v -> r x = Some v.

(** That block [b] is this row of a region. *)
Definition check_block (r : region) (row : list Z) (b : Z) (next : Prop) : Prop :=
  match outer r, row with
  | [], [] => computed (content (directory r) [] = Some (Vpointer b 0)) /\ next
  | _, _ => inside (outer r) row /\ content (directory r) row = Some (Vpointer b 0) /\ next
  end.

Lemma check_block_sound r row b next : check_block r row b next -> lies r row b /\ next.
Proof. unfold check_block, lies, computed. destruct (outer r), row; cbn; tauto. Qed.

Section Expressions.
Variables (w : world V) (known : table (value V)) (regions : table region).

(** That [pointer] is the address of cell [index] of an array of [t]. *)
Definition check_cell (t : scalar) (pointer : value V) (key array : positive) (index : list Z)
    (next : region -> view -> Prop) : Prop :=
  match pointer with
  | Vpointer b offset =>
      lookup regions key (fun r =>
      lookup (layouts r) array (fun l => lookup (views r) array (fun v =>
        if scalar_eqb t (element l)
        then check_block r (leading (outer r) index) b (
          (offset = address l (position (outer r) (shape v) index) /\ inside (shape v) index) /\
          next r v)
        else False)))
  | _ => False
  end.

Definition check_load (t : scalar) (pointer : value V) : checker (value V) := fun hints next =>
  match hints with
  | At key array index x :: rest =>
      check_cell t pointer key array index (fun _ v =>
        (0 <= flat (shape v) index < volume (shape v) -> content v index = Some x) /\ next x rest)
  | _ => False
  end.

Definition check_points_into (key : positive) (b offset : Z) (next : Prop) : Prop :=
  lookup regions key (fun r => check_block r [] b (0 <= offset < bytes r /\ next)).

Definition check_equality (r : relation) (same : bool) : checker bool := fun hints next =>
  match equality r same with Some holds => next holds hints | None => False end.

Definition check_compare (r : relation) (a b : value V) : checker bool := fun hints next =>
  match a, b with
  | Vint x, Vint y => decide (integers_relate r x y) hints next
  | Vreal x, Vreal y => check_relation M r x y hints next
  | Vpointer b1 o1, Vpointer b2 o2 =>
      match hints with
      | Apart k1 k2 :: rest =>
          if Pos.eqb k1 k2 then False else
          check_points_into k1 b1 o1 (check_points_into k2 b2 o2 (check_equality r false rest next))
      | _ => computed (b1 = b2) /\ decide (integers_relate r o1 o2) hints next
      end
  | Vnull, Vnull => check_equality r true hints next
  | Vnull, (Vpointer _ _ | Vfunction _) | (Vpointer _ _ | Vfunction _), Vnull =>
      check_equality r false hints next
  | _, _ => False
  end.

(** A comparison has given a literal 0 or 1, so it needs no second hint. *)
Definition check_truth (e : expr) (v : value V) : checker bool := fun hints next =>
  match v, e with
  | Vint z, Ecompare _ _ _ => next (match z with 0 => false | _ => true end) hints
  | Vint z, _ => decide (z <> 0) hints next
  | _, _ => False
  end.

Fixpoint check (e : expr) (hints : list hint) (next : value V -> list hint -> Prop) : Prop :=
  let both a b (next : value V -> value V -> list hint -> Prop) :=
    check a hints (fun x hints => check b hints (next x)) in
  let as_int z := next (Vint z) in
  let as_real x := next (Vreal x) in
  match e with
  | Eint z => as_int z hints
  | Ereal p written meant => as_real (literal_in M p written meant) hints
  | Enull => next Vnull hints
  | Eglobal b => next (Vpointer b 0) hints
  | Efunction f => next (Vfunction f) hints
  | Evar x => lookup known x (fun v => next v hints)
  | Eload t address => check address hints (fun p hints => check_load t p hints next)
  | Eint_op op t a b => both a b (fun x y hints =>
      match x, y with Vint x, Vint y => check_int_op op t x y hints as_int | _, _ => False end)
  | Ereal_op op p a b => both a b (fun x y hints =>
      match x, y with Vreal x, Vreal y => check_binary M op p x y hints as_real | _, _ => False end)
  | Ereal_fn f p a => check a hints (fun x hints =>
      match x with Vreal x => check_unary M f p x hints as_real | _ => False end)
  | Ecompare r a b => both a b (fun x y hints =>
      check_compare r x y hints (fun holds => next (truth holds)))
  | Econd test a b => check test hints (fun v hints => check_truth test v hints (fun holds hints =>
      if holds then check a hints next else check b hints next))
  | Eto_int t a => check a hints (fun x hints =>
      match x with Vint z => check_wrap t z hints as_int | _ => False end)
  | Eto_real p a => check a hints (fun x hints =>
      match x, hints with
      | Vint z, Is z' :: rest => z = z' /\ as_real (integer_in M p z') rest
      | _, _ => False
      end)
  | Eshift pointer unit count => both pointer count (fun p n hints =>
      match p, n with
      | Vpointer b offset, Vint n => next (Vpointer b (offset + unit * n)) hints
      | _, _ => False
      end)
  | Edistance unit a b => both a b (fun p q hints =>
      match p, q, hints with
      | Vpointer b1 o1, Vpointer b2 o2, Is z :: rest =>
          computed (b1 = b2) /\ (0 < unit /\ o1 - o2 = z * unit /\ in_range I64 z) /\ as_int z rest
      | _, _, _ => False
      end)
  | Einput name index => check index hints (fun i hints =>
      match i, hints with
      | Vint i, Gives x :: rest => input w name i = x /\ as_real x rest
      | _, _ => False
      end)
  end.

Definition check_test (e : expr) : checker bool := fun hints next =>
  check e hints (fun v hints => check_truth e v hints next).

Fixpoint check_list (es : list expr) : checker (list (value V)) := fun hints next =>
  match es with
  | [] => next [] hints
  | e :: rest => check e hints (fun v hints => check_list rest hints (fun vs => next (v :: vs)))
  end.

(** * Soundness *)

Variables (r : registers V) (m : memory V).
Hypothesis registers_known : registers_hold known r.
Hypothesis memory_known : memory_holds regions m.

Lemma check_cell_sound t pointer key array index next :
  check_cell t pointer key array index next ->
  exists found l v n,
    find regions key = Some found /\ find (layouts found) array = Some l /\
    find (views found) array = Some v /\ inside (shape v) index /\ t = element l /\
    pointer = Vpointer n (address l (position (outer found) (shape v) index)) /\
    lies found (leading (outer found) index) n /\ next found v.
Proof.
  destruct pointer as [| | |n offset|]; try easy.
  intros (found & ? & (l & ? & (v & ? & conditions)%lookup_found)%lookup_found)%lookup_found.
  destruct (scalar_eqb t (element l)) eqn:same_type; [|easy]. apply scalar_eqb_true in same_type.
  apply check_block_sound in conditions as (? & [-> ?] & ?). now exists found, l, v, n.
Qed.

Lemma check_load_sound t pointer :
  yields (check_load t pointer) match pointer with Vpointer b o => load m t b o | _ => None end.
Proof.
  intros [|[] rest] next; try easy.
  intros (found & l & v & n & ? & ? & ? & ? & -> & -> & ? & holds & ?)%check_cell_sound.
  do 2 eexists. split; [|eassumption]. eapply load_cell; eauto using flat_bounds.
Qed.

Lemma check_points_into_sound key b offset next :
  check_points_into key b offset next ->
  points_inside m b offset = true /\ next /\
  exists found, find regions key = Some found /\ lies found [] b.
Proof.
  intros (found & is_found & (placed & ? & ?)%check_block_sound)%lookup_found.
  split; [|eauto]. unfold points_inside.
  destruct (live _ _ memory_known _ _ _ _ is_found placed) as (_ & ? & -> & [-> _ _ _ _]).
  apply within_true. lia.
Qed.

Lemma check_equality_sound c same : yields (check_equality c same) (equality c same).
Proof. intros hints next. unfold check_equality. destruct (equality c same); [eauto | easy]. Qed.

Lemma check_compare_sound c a b :
  yields (check_compare c a b) (compare_values (arithmetic_of M) m c a b).
Proof.
  intros hints next.
  destruct a as [| | |b1 o1|], b as [| | |b2 o2|]; try easy; try apply check_equality_sound.
  - apply decide_sound, integers_relate_iff.
  - apply check_relation_sound.
  - assert (one_block : computed (b1 = b2) /\ decide (integers_relate c o1 o2) hints next ->
      exists x rest, compare_values (arithmetic_of M) m c (Vpointer b1 o1) (Vpointer b2 o2) = Some x
        /\ next x rest).
    { intros [-> decided]. cbn. rewrite Z.eqb_refl. revert decided.
      apply decide_sound, integers_relate_iff. }
    destruct hints as [|[] rest]; try exact one_block. cbn.
    destruct (Pos.eqb_spec first second) as [|differ]; [easy|].
    intros (-> & (-> & equal & r2 & ? & ?)%check_points_into_sound
            & r1 & ? & ?)%check_points_into_sound.
    destruct (Z.eqb_spec b1 b2) as [<-|]; [|now apply check_equality_sound in equal].
    destruct differ. eapply (distinct _ _ memory_known _ _ r1 r2); eassumption.
Qed.

Lemma check_truth_sound e v :
  yields (check_truth e v) match v with Vint z => Some (negb (z =? 0)) | _ => None end.
Proof.
  intros hints next. destruct v as [z| | | |]; try easy.
  assert (nonzero : z <> 0 <-> negb (z =? 0) = true) by now rewrite negb_true_iff, Z.eqb_neq.
  destruct e; try exact (decide_sound _ _ nonzero hints next). destruct z; cbn; eauto.
Qed.

(** Uses [sound] on the outermost checker in the goal's premise. *)
Ltac evaluate sound :=
  let checked := fresh in intros checked;
  apply sound in checked; destruct checked as (? & ? & -> & checked); revert checked; cbv beta.

Ltac by_value := repeat match goal with v : value V |- _ => destruct v; try easy end.

Lemma check_sound e : yields (check e) (eval (arithmetic_of M) w r m e).
Proof.
  induction e as [| | | | | |t a first|op t a first b second|op t a first b second|f t a first
                  |c a first b second|test first a yes b no|t a first|t a first
                  |a first unit b second|unit a first b second|name a first];
    intros hints next; cbn [check eval]; try (evaluate first); try (evaluate second); eauto;
      try easy.
  - rewrite literal_in_sound. cbn. eauto.
  - intros (v & ? & ?)%lookup_found. eauto.
  - apply check_load_sound.
  - by_value. evaluate (@check_int_op_sound V). cbn. eauto.
  - by_value. evaluate (check_binary_sound M). cbn. eauto.
  - by_value. evaluate (check_unary_sound M). cbn. eauto.
  - evaluate check_compare_sound. cbn. eauto.
  - by_value. intros (? & ? & [= <-] & branch)%check_truth_sound.
    destruct (z =? 0); [apply (no _ _ branch) | apply (yes _ _ branch)].
  - by_value. intros (? & ? & [= <-] & ?)%check_wrap_sound. eauto.
  - by_value. match goal with |- match ?h with _ => _ end -> _ => destruct h as [|[]] end; try easy.
    intros [-> ?]. rewrite integer_in_sound. cbn. eauto.
  - by_value. eauto.
  - by_value. match goal with |- match ?h with _ => _ end -> _ => destruct h as [|[]] end; try easy.
    intros (-> & (positive & -> & fitting%in_range_fits) & ?).
    rewrite Z.eqb_refl, Z.mod_mul, Z.div_mul, fitting by lia.
    apply Z.ltb_lt in positive as ->. cbn. eauto.
  - by_value. match goal with |- match ?h with _ => _ end -> _ => destruct h as [|[]] end; try easy.
    intros [-> ?]. eauto.
Qed.

Lemma check_test_sound e :
  yields (check_test e)
         match eval (arithmetic_of M) w r m e with
         | Some (Vint z) => Some (negb (z =? 0))
         | _ => None
         end.
Proof. intros hints next. unfold check_test. evaluate check_sound. apply check_truth_sound. Qed.

Lemma check_list_sound es : yields (check_list es) (eval_list (arithmetic_of M) w r m es).
Proof.
  induction es as [|e rest shorter]; intros hints next; cbn; [eauto|].
  evaluate check_sound. evaluate shorter. eauto.
Qed.

End Expressions.

End Generic.
