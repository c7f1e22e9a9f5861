(** The evaluator's state, and the statements that hold no other statement. Not trusted. *)
From Coq Require Import ZArith Bool List Lia FMapPositive.
From Certgen Require Import C.Syntax C.Memory C.Semantics.
From Certgen Require Import Eval.Domain Eval.Items Eval.Store Eval.Access Eval.Expressions.
Import ListNotations.
Local Open Scope Z_scope.

(** [passed]: a watched [Sobserve] has been met. [forks]: how often the run may still split. *)
Record machine (A : Type) := Machine {
  machine_locals : locals A;
  machine_heap : heap A;
  passed : bool;
  forks : nat }.
Arguments Machine {A}. Arguments machine_locals {A}. Arguments machine_heap {A}.
Arguments passed {A}. Arguments forks {A}.

(** At each [Sobserve] whose label is [watched], the run goes on only if it [accepts] the state. *)
Record observer (A : Type) := Observer {
  watched : ident -> bool;
  accepts : locals A -> heap A -> bool }.
Arguments Observer {A}. Arguments watched {A}. Arguments accepts {A}.

Section Effects.
Context {A : Type} (D : domain A) (watch : observer A).

Definition with_locals (s : machine A) (r : locals A) :=
  Machine r (machine_heap s) (passed s) (forks s).

Definition with_heap (s : machine A) (h : heap A) :=
  Machine (machine_locals s) h (passed s) (forks s).

Definition set_local (s : machine A) (x : ident) (v : item A) : machine A :=
  with_locals s (PositiveMap.add x v (machine_locals s)).

Fixpoint bind_items (xs : list ident) (vs : list (item A)) (r : locals A) : option (locals A) :=
  match xs, vs with
  | [], [] => Some r
  | x :: xs, v :: vs => bind_items xs vs (PositiveMap.add x v r)
  | _, _ => None
  end.

Definition receive_items (xs : list ident) (vs : list (item A)) (r : locals A) :=
  match xs with [] => Some r | _ => bind_items xs vs r end.

Definition new_region (s : machine A) (k : storage) (x : ident) (bytes : expr)
    : option (machine A) :=
  let h := machine_heap s in
  match evaluate D (machine_locals s) h bytes with
  | Some (Known n) =>
      if 0 <=? n
      then Some (set_local (with_heap s (heap_allocate h k n)) x
                   (narrow (Pointer (next_region h) 0)))
      else None
  | _ => None
  end.

(** The statements that are not worth compiling. *)
Definition interpret (c : stmt) (s : machine A) : option (machine A) :=
  let (r, h, met, budget) := s in
  match c with
  | Sskip => Some s
  | Sunset x => Some (Machine (PositiveMap.remove x r) h met budget)
  | Smalloc x bytes => new_region s Heap x bytes
  | Sfree pointer =>
      match evaluate D r h pointer with
      | Some Null => Some s
      | Some (Pointer b 0) => option_map (with_heap s) (heap_free h b)
      | _ => None
      end
  | Szero address bytes =>
      match evaluate D r h address, evaluate D r h bytes with
      | Some (Pointer b offset), Some (Known n) =>
          option_map (with_heap s) (heap_zero (dom_zero D) h b offset n)
      | _, _ => None
      end
  | Scopy may_overlap target source bytes =>
      match evaluate D r h target, evaluate D r h source, evaluate D r h bytes with
      | Some (Pointer b1 o1), Some (Pointer b2 o2), Some (Known n) =>
          if may_overlap || negb (overlap (Zpos b1) o1 (Zpos b2) o2 n)
          then option_map (with_heap s) (heap_copy h b1 o1 b2 o2 n) else None
      | _, _, _ => None
      end
  | Sfreeze pointer =>
      match evaluate D r h pointer with
      | Some (Pointer b _) => option_map (with_heap s) (heap_freeze h b)
      | _ => None
      end
  | Sdiscard values => do _ <- compile_list D values r h; Some s
  | Schoose x low high => Some (set_local s x (between low (Z.max low high)))
  | Sobserve label =>
      if watched watch label then if accepts watch r h then Some (Machine r h true budget) else None
      else Some s
  | _ => None
  end.

Definition perform (c : stmt) : machine A -> option (machine A) :=
  match c with
  | Sset x e =>
      let e := compile D e in
      fun '(Machine r h met budget) =>
        do v <- e r h; Some (Machine (PositiveMap.add x v r) h met budget)
  | Sstore t address e =>
      let address := compile D address in let e := compile D e in let store := store_item t in
      fun '(Machine r h met budget) =>
        do pointer <- address r h; do v <- e r h; do h <- store h pointer v;
        Some (Machine r h met budget)
  | _ => interpret c
  end.

Definition join_locals : locals A -> locals A -> locals A :=
  PositiveMap._map2 (fun a b => do x <- a; do y <- b; Some (join_any D x y)).

(** Runs a statement that only sets registers. Where a test is undecided, both branches are run
    and their registers joined. *)
Fixpoint run_joining (h : heap A) (c : stmt) (r : locals A) : option (locals A) :=
  match c with
  | Sskip => Some r
  | Sset x e => do v <- compile D e r h; Some (PositiveMap.add x v r)
  | Sunset x => Some (PositiveMap.remove x r)
  | Sdiscard values => do _ <- compile_list D values r h; Some r
  | Sseq a b => do r' <- run_joining h a r; run_joining h b r'
  | Sif test yes no =>
      match compile_test D test r h with
      | Decided true => run_joining h yes r
      | Decided false => run_joining h no r
      | Undecided =>
          do r1 <- run_joining h yes r; do r2 <- run_joining h no r; Some (join_locals r1 r2)
      | Fails => None
      end
  | _ => None
  end.

(** * Soundness *)

Context {V : Type} (arith : arithmetic V) (w : world V) (denotes : A -> V -> Prop).
Context (claim : registers V -> memory V -> Prop).
Notation related := (stands_for denotes).
Notation locals_hold := (locals_hold denotes).
Notation heap_holds := (heap_holds denotes).

Definition observer_sound : Prop :=
  forall r h values m,
    locals_hold r values -> heap_holds h m -> accepts watch r h = true -> claim values m.

Definition history_holds (met : bool) (history : list (ident * (registers V * memory V))) : Prop :=
  let seen := filter (fun seen => watched watch (fst seen)) history in
  Forall (fun seen => claim (fst (snd seen)) (snd (snd seen))) seen /\ (met = true -> seen <> []).

Definition machine_holds (a : machine A) (s : state V) : Prop :=
  locals_hold (machine_locals a) (regs s) /\ heap_holds (machine_heap a) (mem s) /\
  history_holds (passed a) (observed s).

Lemma add_local_sound r values x a v : locals_hold r values -> related a v ->
  locals_hold (PositiveMap.add x a r) (set_register values x (Some v)).
Proof.
  intros all new y. unfold set_register. destruct (Pos.eqb_spec y x) as [->|].
  - rewrite PositiveMap.gss. now apply simulates_some.
  - now rewrite PositiveMap.gso.
Qed.

Lemma remove_local_sound r values x : locals_hold r values ->
  locals_hold (PositiveMap.remove x r) (set_register values x None).
Proof.
  intros all y. unfold set_register.
  destruct (Pos.eqb_spec y x) as [->|]; now rewrite ?PositiveMap.grs, ?PositiveMap.gro.
Qed.

Lemma bind_items_sound items vs :
  Forall2 related items vs ->
  forall xs r values,
    locals_hold r values -> simulates locals_hold (bind_items xs items r) (bind xs vs values).
Proof.
  induction 1; intros [|name xs] r values all; try exact I; cbn; auto using add_local_sound.
  now exists values.
Qed.

Lemma receive_items_sound xs items vs r values : Forall2 related items vs -> locals_hold r values ->
  simulates locals_hold (receive_items xs items r) (receive xs vs values).
Proof. destruct xs; intros; [now apply simulates_some | now apply bind_items_sound]. Qed.

Lemma with_locals_sound a s r values :
  machine_holds a s -> locals_hold r values -> machine_holds (with_locals a r) (with_regs s values).
Proof. unfold machine_holds; cbn. tauto. Qed.

Lemma with_heap_sound a s h m :
  machine_holds a s -> heap_holds h m -> machine_holds (with_heap a h) (with_mem s m).
Proof. unfold machine_holds; cbn. tauto. Qed.

Hypothesis laws : sound D arith w denotes.

Lemma value_sound a s :
  machine_holds a s ->
  forall e,
    simulates related (evaluate D (machine_locals a) (machine_heap a) e)
      (eval arith w (regs s) (mem s) e).
Proof. intros (? & [_ ?] & _) e. now apply evaluate_sound. Qed.

Lemma compiled_sound a s :
  machine_holds a s ->
  forall e,
    simulates related (compile D e (machine_locals a) (machine_heap a))
      (eval arith w (regs s) (mem s) e).
Proof. intros (? & [_ ?] & _) e. now apply compile_sound. Qed.

Lemma values_sound a s :
  machine_holds a s ->
  forall es,
    simulates (Forall2 related) (compile_list D es (machine_locals a) (machine_heap a))
      (eval_list arith w (regs s) (mem s) es).
Proof. intros (? & [_ ?] & _) es. now apply compile_list_sound. Qed.

Ltac operand simulated := eapply simulates_bind; [exact simulated|]; intros ? ? []; try exact I.

Lemma new_region_sound a s k x bytes : machine_holds a s ->
  simulates machine_holds (new_region a k x bytes) (new_object arith w s k x bytes).
Proof.
  intros holds. pose proof holds as (registers_hold & memory_holds & _).
  operand (value_sound a s holds bytes). destruct (0 <=? _); [|exact I].
  apply simulates_some, with_locals_sound; [now apply with_heap_sound, heap_allocate_sound|].
  rewrite (proj1 memory_holds). apply add_local_sound, narrow_sound; [assumption | constructor].
Qed.

Lemma perform_sound c a s : observer_sound -> machine_holds a s ->
  simulates machine_holds (perform c a) (effect arith w c s).
Proof.
  intros checks holds. pose proof (value_sound a s holds) as value.
  pose proof (compiled_sound a s holds) as compiled.
  assert (changes : forall h m, simulates heap_holds h m ->
    simulates machine_holds (option_map (with_heap a) h) (option_map (with_mem s) m))
    by (intros; eapply simulates_map; eauto using with_heap_sound).
  pose proof holds as (registers_hold & memory_holds & history). destruct a as [r h met budget].
  destruct c
    as [|x e|x|t address e| | | | | | | | | | |x bytes|pointer|address bytes
       |may_overlap target source bytes|pointer|values|x low high|label|];
    try exact I; cbn [perform interpret effect machine_locals machine_heap passed] in *.
  - now apply simulates_some.
  - eapply (simulates_map _ _ _ _ (set_local (Machine r h met budget) x)); [apply compiled|].
    intros. now apply with_locals_sound, add_local_sound.
  - now apply simulates_some, (with_locals_sound _ _ _ _ holds), remove_local_sound.
  - eapply simulates_bind; [apply compiled|]. intros pointer u pointing. specialize (compiled e).
    destruct (compile D e r h) as [a|]; [|exact I]. destruct compiled as (v & -> & stored).
    generalize (changes _ _ (store_item_sound _ t _ _ _ _ _ _ memory_holds pointing stored)).
    now destruct u.
  - now apply new_region_sound.
  - operand (value pointer); [now apply simulates_some|].
    destruct offset; try exact I. now apply changes, heap_free_sound.
  - operand (value address). operand (value bytes).
    apply changes, heap_zero_sound; [apply laws | easy].
  - operand (value target). operand (value source). operand (value bytes).
    destruct (_ || _); [|exact I].
    replace (do copied <- read _ _ _ _; option_map (with_mem s) _)
      with (option_map (with_mem s)
              (do copied <- read (mem s) (Zpos b0) offset0 z;
               write (mem s) (Zpos b) offset z copied))
      by now destruct (read _ _ _ _).
    now apply changes, heap_copy_sound.
  - operand (value pointer). now apply changes, heap_freeze_sound.
  - eapply simulates_bind; [exact (values_sound _ _ holds values)|]. intros.
    now apply simulates_some.
  - apply simulates_some. split; [|now split].
    apply add_local_sound, between_sound; [assumption | lia].
  - destruct (watched watch label) eqn:watching;
      [destruct (accepts watch r h) eqn:accepted; [|exact I]|];
      apply simulates_some; do 2 (split; [assumption|]);
      unfold history_holds; cbn; rewrite watching.
    + split; [constructor; [eapply checks; eassumption | apply history] | discriminate].
    + assumption.
Qed.

Lemma join_locals_sound r1 r2 values :
  locals_hold r1 values \/ locals_hold r2 values -> locals_hold (join_locals r1 r2) values.
Proof.
  intros either x. unfold join_locals. rewrite PositiveMap.gmap2 by reflexivity.
  destruct either as [all|all]; specialize (all x);
    destruct (PositiveMap.find x r1), (PositiveMap.find x r2); try exact I;
    destruct all as (v & -> & known); eapply simulates_some, join_any_sound; eauto.
Qed.

Lemma run_joining_sound p h c : forall r r' s,
  locals_hold r (regs s) -> regions_hold denotes h (mem s) -> run_joining h c r = Some r' ->
  exists values, exec arith w p c s Normal (with_regs s values) /\ locals_hold r' values.
Proof.
  induction c
    as [|x e|x| |a first b second|test yes taken no skipped| | | | | | | | | | | | | |es| | |];
    try discriminate; intros r r' s registers_hold memory_holds; cbn [run_joining].
  - intros [= <-]. exists (regs s). split; [apply exec_effect; now destruct s | assumption].
  - pose proof (compile_sound _ _ _ _ laws e _ _ _ _ registers_hold memory_holds) as value.
    destruct (compile D e r h); [|discriminate]. destruct value as (v & value & known).
    intros [= <-].
    eexists. split; [apply exec_effect; cbn; now rewrite value | now apply add_local_sound].
  - intros [= <-]. eexists. split; [now apply exec_effect | now apply remove_local_sound].
  - destruct (run_joining h a r) as [r1|] eqn:ran; [|discriminate]. intros rest.
    destruct (first _ _ _ registers_hold memory_holds ran) as (v1 & run1 & hold1).
    destruct (second _ _ (with_regs s v1) hold1 memory_holds rest) as (v2 & run2 & hold2).
    exists v2. split; [exact (exec_seq _ _ _ _ _ _ _ _ _ run1 run2) | assumption].
  - pose proof (compile_test_sound _ _ _ _ laws _ _ _ test registers_hold memory_holds) as tested.
    destruct (compile_test D test r h) as [| |[]]; [discriminate| | |]; intros ran.
    + destruct (run_joining h yes r) eqn:ran1, (run_joining h no r) eqn:ran2; try discriminate.
      injection ran as <-.
      destruct tested as [[] tested];
        [edestruct taken as (v & ? & ?) | edestruct skipped as (v & ? & ?)]; try eassumption;
        exists v; eauto using exec_if, join_locals_sound.
    + edestruct taken as (v & ? & ?); eauto using exec_if.
    + edestruct skipped as (v & ? & ?); eauto using exec_if.
  - pose proof (compile_list_sound _ _ _ _ laws _ _ _ _ registers_hold memory_holds es) as values.
    destruct (compile_list D es r h); [|discriminate]. destruct values as (vs & values & _).
    intros [= <-]. exists (regs s). split; [|assumption].
    apply exec_effect. cbn. rewrite values. now destruct s.
Qed.

End Effects.
