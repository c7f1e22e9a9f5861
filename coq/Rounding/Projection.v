(** The ideal side of a machine run is the exact run, so what is proved of exact execution may
    be used in a claim about the machine. Not trusted. *)
From Coq Require Import ZArith Reals List FunctionalExtensionality.
From Certgen Require Import C.Syntax C.Memory C.Semantics C.Exact C.Determinism.
From Certgen Require Import Spec.Call Spec.Fourier Spec.Rounding.
Import ListNotations.

Notation ideal_value := (map_value ideal).

Definition ideal_registers (r : registers tracked) : registers R :=
  fun x => option_map ideal_value (r x).

Definition ideal_contents (c : contents tracked) : contents R := fun t offset =>
  option_map ideal_value (c t offset).

Definition ideal_block (b : block tracked) : block R :=
  {| size := size b; kind := kind b; cells := ideal_contents (cells b) |}.

Definition ideal_memory (m : memory tracked) : memory R :=
  {| next_block := next_block m; blocks b := option_map ideal_block (blocks m b) |}.

Definition ideal_state (s : state tracked) : state R :=
  {| regs := ideal_registers (regs s); mem := ideal_memory (mem s);
     observed :=
       map (fun seen =>
              (fst seen, (ideal_registers (fst (snd seen)), ideal_memory (snd (snd seen)))))
         (observed s);
     choices_made := choices_made s |}.

Definition ideal_outcome (o : outcome tracked) : outcome R :=
  match o with
  | Normal => Normal | Break => Break | Continue => Continue | Goto label => Goto label
  | Return results => Return (map ideal_value results)
  end.

Definition ideal_scene (s : scene tracked) : scene R :=
  Scene {| junk_real p := ideal (junk_real (scene_junk s) p); junk_int := junk_int (scene_junk s) |}
    (ideal_registers (scene_regs s)) (ideal_memory (scene_mem s)).

(** If the first has a result, the second has its image. *)
Definition projects {T U : Type} (f : T -> U) (a : option T) (b : option U) : Prop :=
  forall x, a = Some x -> b = Some (f x).

Lemma projects_bind {T U T' U' : Type} (f : T -> U) (g : T' -> U') a b rest rest' :
  projects f a b -> (forall x, projects g (rest x) (rest' (f x))) ->
  projects g (do x <- a; rest x) (do y <- b; rest' y).
Proof.
  intros first next. destruct a as [x|]; [|discriminate]. rewrite (first x eq_refl). apply next.
Qed.

Lemma projects_map {T U T' U' : Type} (f : T -> U) (g : T' -> U') a b h h' :
  projects f a b -> (forall x, h' (f x) = g (h x)) -> projects g (option_map h a) (option_map h' b).
Proof.
  intros first same. apply (projects_bind f); [assumption|]. intros x y [= <-]. now rewrite same.
Qed.

Lemma projects_equal {T U : Type} (f : T -> U) a b : b = option_map f a -> projects f a b.
Proof. now intros -> x ->. Qed.

Ltac plain := apply projects_equal; reflexivity.

(** * Memory *)

Lemma ideal_set_block m b new :
  set_block (ideal_memory m) b (option_map ideal_block new) = ideal_memory (set_block m b new).
Proof.
  unfold set_block, ideal_memory; cbn. f_equal. extensionality b'. now destruct (b' =? b)%Z.
Qed.

Lemma ideal_load m t b offset :
  load (ideal_memory m) t b offset = option_map ideal_value (load m t b offset).
Proof. unfold load; cbn. destruct (blocks m b); cbn; [destruct (_ && _)%bool|]; reflexivity. Qed.

Lemma ideal_write m b start bytes new new' :
  (forall t offset, new' t offset = ideal_contents new t offset) ->
  projects ideal_memory (write m b start bytes new) (write (ideal_memory m) b start bytes new').
Proof.
  intros same. apply projects_equal. unfold write; cbn [blocks ideal_memory].
  destruct (blocks m b) as [[limit k old]|]; [|reflexivity]. cbn -[set_block].
  assert (after : overwrite (ideal_contents old) start bytes new'
    = ideal_contents (overwrite old start bytes new)).
  { extensionality t. extensionality offset. unfold overwrite. rewrite same. unfold ideal_contents.
    destruct (_ && _)%bool; [|destruct (_ || _)%bool]; reflexivity. }
  destruct k, (within limit start bytes); try reflexivity; cbn [option_map];
    now rewrite after, <- ideal_set_block.
Qed.

Lemma ideal_set_register r x v :
  set_register (ideal_registers r) x (option_map ideal_value v)
  = ideal_registers (set_register r x v).
Proof. extensionality y. unfold set_register, ideal_registers. now destruct (Pos.eqb y x). Qed.

Lemma ideal_assign s x v : assign (ideal_state s) x (ideal_value v) = ideal_state (assign s x v).
Proof. unfold assign, with_regs, ideal_state; cbn. now rewrite <- ideal_set_register. Qed.

Lemma ideal_bind xs : forall vs r,
  projects ideal_registers (bind xs vs r) (bind xs (map ideal_value vs) (ideal_registers r)).
Proof.
  induction xs as [|x xs others]; intros [|v vs] r; try plain. cbn [bind map].
  specialize (others vs (set_register r x (Some v))). now rewrite <- ideal_set_register in others.
Qed.

(** * Runs *)

Section Projection.
Context (maths : libm) (w : world R).
Notation machine_eval := (eval (ieee maths) (tracked_world w)).

Lemma only_if_projects {T U : Type} (f : T -> U) P x : projects f (only_if P x) (Some (f x)).
Proof. unfold only_if. destruct (Rlogic.sig_not_dec P); [plain | discriminate]. Qed.

Lemma operate_projects o p meant results : projects ideal (operate maths o p meant results) meant.
Proof.
  unfold operate. destruct meant; [|discriminate]. destruct (only_if _ tt); [|discriminate].
  apply (only_if_projects ideal _ (Tracked _ _)).
Qed.

Lemma ideal_compare m r u v :
  projects (fun b => b) (compare_values (ieee maths) m r u v)
    (compare_values exact (ideal_memory m) r (ideal_value u) (ideal_value v)).
Proof.
  assert (inside :
    forall b offset, points_inside (ideal_memory m) b offset = points_inside m b offset)
    by (intros; unfold points_inside; cbn; now destruct (blocks m b)).
  destruct u, v; cbn [compare_values map_value]; rewrite ?inside; try now intros holds.
  apply (only_if_projects (fun b => b)).
Qed.

Ltac operand projected :=
  eapply projects_bind; [exact projected|]; intros []; try discriminate; cbn [map_value].

Lemma ideal_eval r m e :
  projects ideal_value (machine_eval r m e) (eval exact w (ideal_registers r) (ideal_memory m) e).
Proof.
  induction e
    as [z|t written meant| |b|f|x|t a left|op t a left b right|op t a left b right
       |f t a left|c a left b right|test tested a left b right|t a left|t a left|a left unit b right
       |unit a left b right|name a left];
    cbn [eval]; try plain.
  - apply (projects_map ideal); [apply (only_if_projects ideal _ (Tracked _ _)) | reflexivity].
  - operand left. apply projects_equal, ideal_load.
  - operand left. operand right. destruct (Integers.int_binary _ _ _ _); plain.
  - operand left. operand right. apply (projects_map ideal); [apply operate_projects | reflexivity].
  - operand left. apply (projects_map ideal); [apply operate_projects | reflexivity].
  - eapply projects_bind; [exact left|]. intros u. eapply projects_bind; [exact right|]. intros v.
    eapply projects_map; [apply ideal_compare | reflexivity].
  - operand tested. now destruct (_ =? 0)%Z.
  - operand left; [plain|]. eapply projects_bind; [apply (only_if_projects (fun z => z))|].
    intros z. cbv beta. destruct (Integers.fits t z); plain.
  - operand left.
    apply (projects_map ideal); [apply (only_if_projects ideal _ (Tracked _ _)) | reflexivity].
  - operand left. operand right. plain.
  - operand left. operand right. destruct (_ && _)%bool; plain.
  - operand left. plain.
Qed.

Lemma ideal_eval_list r m es :
  projects (map ideal_value) (eval_list (ieee maths) (tracked_world w) r m es)
    (eval_list exact w (ideal_registers r) (ideal_memory m) es).
Proof.
  induction es as [|e es others]; [plain|]. eapply projects_bind; [apply ideal_eval|]. intros v.
  eapply projects_bind; [exact others|]. intros vs. plain.
Qed.

Lemma ideal_test s test holds : eval_test (ieee maths) (tracked_world w) s test = Some holds ->
  eval_test exact w (ideal_state s) test = Some holds.
Proof.
  revert holds.
  change (projects (fun b => b) (eval_test (ieee maths) (tracked_world w) s test)
            (eval_test exact w (ideal_state s) test)).
  operand (ideal_eval (regs s) (mem s) test). plain.
Qed.

Lemma ideal_new_object s k x bytes :
  projects ideal_state (new_object (ieee maths) (tracked_world w) s k x bytes)
    (new_object exact w (ideal_state s) k x bytes).
Proof.
  operand (ideal_eval (regs s) (mem s) bytes). destruct (0 <=? _)%Z; [|discriminate].
  intros s' [= <-]. rewrite <- ideal_assign. do 2 f_equal.
  unfold with_mem, ideal_state; cbn -[allocate].
  f_equal. unfold allocate, ideal_memory; cbn. f_equal. extensionality b. now destruct (b =? _)%Z.
Qed.

Lemma ideal_effect c s :
  projects ideal_state (effect (ieee maths) (tracked_world w) c s)
    (effect exact w c (ideal_state s)).
Proof.
  pose proof (ideal_eval (regs s) (mem s)) as value.
  assert (changes : forall m m', projects ideal_memory m m' ->
    projects ideal_state (option_map (with_mem s) m) (option_map (with_mem (ideal_state s)) m'))
    by (intros; now apply (projects_map ideal_memory)).
  destruct c
    as [|x e|x|t address e| | | | | | | | | | |x bytes|pointer|address bytes
       |may_overlap target source bytes|pointer|values|x low high|label|];
    try plain; cbn [effect].
  - eapply projects_map; [apply value | apply ideal_assign].
  - intros s' [= <-]. cbn [regs ideal_state]. now rewrite (ideal_set_register _ _ None).
  - operand (value address). eapply projects_bind; [apply value|]. intros v. apply changes.
    unfold store.
    destruct (aligned _ _); [|discriminate]. apply ideal_write. intros t' ?.
    unfold ideal_contents, only. now destruct (scalar_eqb t' t).
  - apply ideal_new_object.
  - operand (value pointer); [plain|]. destruct offset; try discriminate.
    apply changes, projects_equal.
    unfold free; cbn -[set_block]. destruct (blocks _ _) as [[? [] ?]|]; try reflexivity.
    cbn -[set_block]. now rewrite <- ideal_set_block.
  - operand (value address). operand (value bytes). apply changes, ideal_write. now intros [] ?.
  - operand (value target). operand (value source). operand (value bytes).
    destruct (_ || _)%bool; [|discriminate].
    apply (projects_bind ideal_contents); [|intros; now apply changes, ideal_write].
    unfold read; cbn. destruct (blocks _ _); cbn; [destruct (within _ _ _)|]; plain.
  - operand (value pointer). apply changes, projects_equal. unfold freeze; cbn -[set_block].
    destruct (blocks _ _); [|reflexivity]. cbn -[set_block]. now rewrite <- ideal_set_block.
  - eapply projects_bind; [apply ideal_eval_list|]. intros. plain.
  - intros s' [= <-]. unfold ideal_state; cbn. now rewrite <- ideal_set_register.
Qed.

Lemma ideal_results o : projects (map ideal_value) (results_of o) (results_of (ideal_outcome o)).
Proof. destruct o; plain. Qed.

Lemma ideal_exec p c s o s' : exec (ieee maths) (tracked_world w) p c s o s' ->
  exec exact w p c (ideal_state s) (ideal_outcome o) (ideal_state s').
Proof.
  assert (repeating : forall o, repeats (ideal_outcome o) = repeats o) by now intros [].
  induction 1.
  - now apply exec_effect, ideal_effect.
  - eapply exec_seq; eassumption.
  - apply exec_seq_leave; [assumption | now destruct o].
  - eapply exec_if; eauto using ideal_test.
  - now apply exec_loop_end, ideal_test.
  - replace (ideal_outcome (after_loop o)) with (after_loop (ideal_outcome o)) by now destruct o.
    apply exec_loop_leave; rewrite ?repeating; auto using ideal_test.
  - apply exec_loop_step_break with (ideal_outcome o) (ideal_state s1); rewrite ?repeating;
      auto using ideal_test.
  - apply exec_loop_again with (ideal_outcome o) (ideal_state s1) (ideal_state s2);
      rewrite ?repeating; auto using ideal_test.
  - apply exec_break.
  - apply exec_continue.
  - replace (ideal_outcome (after_block label o)) with (after_block label (ideal_outcome o))
      by (destruct o; cbn; try destruct (Pos.eqb _ _); reflexivity).
    now apply exec_block.
  - apply exec_goto.
  - now apply exec_return, ideal_eval_list.
  - replace (ideal_state (with_mem _ _))
      with (with_mem (ideal_state s2) (set_block (ideal_memory (mem s2)) (next_block (mem s)) None))
      by now rewrite (ideal_set_block _ _ None).
    apply (exec_local _ _ _ _ _ _ (ideal_state s) (ideal_state s1));
      [now apply ideal_new_object | assumption].
  - apply (exec_call exact w p targets callee es (ideal_state s) f (map ideal_value vs) definition
             (ideal_registers locals) (ideal_outcome o) (ideal_state s1) (map ideal_value results)
             (ideal_registers r));
      try assumption.
    + now apply (ideal_eval _ _ _ (Vfunction f)).
    + now apply ideal_eval_list.
    + now apply (ideal_bind _ _ no_registers).
    + now apply ideal_results.
    + destruct targets; [cbn in *; congruence | now apply ideal_bind].
  - discriminate.
Qed.

Lemma ideal_arguments arguments :
  forall types, map ideal_value (tracked_arguments types arguments) = arguments.
Proof.
  induction arguments as [|v rest others]; intros types; [reflexivity|]. cbn. rewrite others.
  now destruct v, (hd Tpointer types).
Qed.

Lemma ideal_objects objects :
  ideal_memory (memory_of (map tracked_object objects)) = memory_of objects.
Proof.
  unfold ideal_memory, memory_of; cbn. rewrite map_length. f_equal. extensionality b.
  destruct (0 <? b)%Z; [|reflexivity]. rewrite nth_error_map.
  destruct (nth_error objects _) as [[k bytes parts]|]; [|reflexivity].
  unfold ideal_block, block_of, ideal_contents; cbn. do 2 f_equal. extensionality t.
  extensionality offset.
  induction parts as [|part parts others]; [reflexivity|]. cbn.
  destruct (_ && _)%bool; [now destruct (cell part _) | assumption].
Qed.

Lemma ideal_returns types c results final :
  returns (ieee maths) (tracked_world w) (tracked_call types c) results final ->
  returns exact w c (map ideal_value results) (ideal_state final).
Proof.
  intros (ready & definition & locals & o & setup%ideal_exec & found & bound%ideal_bind &
            run%ideal_exec & given%ideal_results).
  exists (ideal_state ready), definition, (ideal_registers locals), (ideal_outcome o).
  unfold ideal_state at 1 in setup.
  cbn [mem initial_state tracked_call call_objects call_arguments] in setup, bound.
  rewrite ideal_objects in setup. rewrite ideal_arguments in bound. auto.
Qed.

Lemma ideal_scenes at_ j results final :
  scenes_at at_ j (map ideal_value results) (ideal_state final)
  = map ideal_scene (scenes_at at_ (tracked_junk j) results final).
Proof.
  destruct j, at_ as [|label]; cbn.
  - unfold ideal_scene; cbn. do 2 f_equal. extensionality x. apply nth_error_map.
  - induction (observed final) as [|seen rest others]; [reflexivity|]. cbn.
    destruct (Pos.eqb _ _); cbn; now rewrite others.
Qed.

Theorem machine_and_exact j types c at_ P Q :
  machine_ensures maths w j types c at_ P -> ensures exact w j c at_ Q ->
  machine_ensures maths w j types c at_ (fun s => P s /\ Q (ideal_scene s)).
Proof.
  intros (results & final & returning & met & all) (results' & final' & again & _ & others).
  destruct (returns_deterministic _ _ _ _ _ _ _ (ideal_returns _ _ _ _ returning) again) as [<- <-].
  rewrite ideal_scenes, Forall_map in others. exists results, final. auto using Forall_and.
Qed.

End Projection.

Lemma ideal_fetch m t address :
  fetch (ideal_memory m) t (option_map ideal_value address)
  = option_map ideal_value (fetch m t address).
Proof. destruct address as [[]|]; try reflexivity. apply ideal_load. Qed.

Lemma ideal_locate s p : locate (ideal_scene s) p = option_map ideal_value (locate s p).
Proof.
  induction p as [b|x|base located bytes|base located]; try reflexivity; cbn [locate];
    rewrite located.
  - now destruct (locate s base) as [[]|].
  - apply ideal_fetch.
Qed.

Lemma ideal_real_at s t p : real_at (ideal_scene s) t p = ideal (real_at s t p).
Proof.
  unfold real_at. rewrite ideal_locate. cbn [scene_mem ideal_scene]. rewrite ideal_fetch.
  now destruct (fetch _ _ _) as [[]|].
Qed.

Theorem ideal_vector_at s v : vector_at (ideal_scene s) v = ideal_vector s v.
Proof.
  extensionality index. unfold vector_at, ideal_vector, real_part, imaginary_part.
  destruct (view_imaginary v); now rewrite !ideal_real_at.
Qed.
