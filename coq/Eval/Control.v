(** Statements over a domain, and the proof that they simulate [exec]. Not trusted.

    A test that the domain cannot decide, and whose branches do more than set registers, splits
    the run in two. The real run follows one of the paths, so every path must succeed. *)
From Coq Require Import ZArith Bool List FMapPositive.
From Certgen Require Import C.Syntax C.Memory C.Semantics.
From Certgen Require Import Eval.Domain Eval.Items Eval.Store Eval.Expressions Eval.Effects.
Import ListNotations.

Inductive ending (A : Type) :=
| Next | Broke | Continued | Jumped (label : ident) | Returned (results : list (item A)).
Arguments Next {A}. Arguments Broke {A}. Arguments Continued {A}.
Arguments Jumped {A}. Arguments Returned {A}.

(** [Stuck] says where the evaluator gave up. It proves nothing about the program. *)
Inductive paths (A : Type) :=
| Stuck (at_ : stmt) | Done (e : ending A) (s : machine A) | Either (first second : paths A).
Arguments Stuck {A}. Arguments Done {A}. Arguments Either {A}.

Section Control.
Context {A : Type} (D : domain A) (watch : observer A) (p : program).

(** Calls may nest [fuel] deep, and a loop may turn [fuel * fuel] times. *)
Context (fuel : nat).

Fixpoint after (run : paths A) (rest : ending A -> machine A -> paths A) : paths A :=
  match run with
  | Stuck c => run
  | Done e s => rest e s
  | Either first second => Either (after first rest) (after second rest)
  end.

Definition done_or (c : stmt) (result : option (machine A)) : paths A :=
  match result with Some s => Done Next s | None => Stuck c end.

(** Repeats [turn] while it ends in [Continued]. *)
Fixpoint repeated (turn : machine A -> paths A) (times : nat) (s : machine A) : paths A :=
  match times with
  | O => Done Continued s
  | S times =>
      after (turn s) (fun e s =>
        match e with Continued => repeated turn times s | _ => Done e s end)
  end.

Definition with_forks (budget : nat) (s : machine A) : machine A :=
  Machine (machine_locals s) (machine_heap s) (passed s) budget.

(** A branch that goes on while the other leaves gets its fork back, so that a loop of
    [if (bad) return] may split at every turn. *)
Definition fork (c : stmt) (yes no : machine A -> paths A) (s : machine A) : paths A :=
  match forks s with
  | O => Stuck c
  | S budget =>
      match yes (with_forks budget s), no (with_forks budget s) with
      | Done Next s1, Done (Broke | Jumped _ | Returned _) _ as second =>
          Either (Done Next (with_forks (forks s) s1)) second
      | Done (Broke | Jumped _ | Returned _) _ as first, Done Next s2 =>
          Either first (Done Next (with_forks (forks s) s2))
      | first, second => Either first second
      end
  end.

Definition loop_turn (c : stmt) (test : locals A -> heap A -> answer)
    (body step : machine A -> paths A) (s : machine A) :=
  let enter s :=
    after (body s) (fun e s =>
      match e with
      | Next | Continued =>
          after (step s) (fun e s =>
            match e with Next => Done Continued s | Broke => Done Next s | _ => Stuck c end)
      | Broke => Done Next s
      | _ => Done e s
      end) in
  match test (machine_locals s) (machine_heap s) with
  | Decided true => enter s
  | Decided false => Done Next s
  | _ => Stuck c
  end.

Fixpoint reals_among (items : list (item A)) : option (list A) :=
  match items with
  | [] => Some []
  | Real a :: rest => option_map (cons a) (reals_among rest)
  | _ => None
  end.

Definition returned (e : ending A) : option (list (item A)) :=
  match e with Next => Some [] | Returned results => Some results | _ => None end.

(** Runs the body of the function of that name. *)
Definition bodies := ident -> machine A -> paths A.

Definition run_callee (run : bodies) (c : stmt) (targets : list ident)
    (f : ident) (arguments : list (item A)) (s : machine A) : paths A :=
  let deliver results s' :=
    done_or c (do vs <- results;
               option_map (with_locals s') (receive_items targets vs (machine_locals s))) in
  match find_function p f with
  | Some definition =>
      match bind_items (parameters definition) arguments (PositiveMap.empty _) with
      | Some r => after (run f (with_locals s r)) (fun e => deliver (returned e))
      | None => Stuck c
      end
  | None => deliver (do xs <- reals_among arguments; do y <- dom_callback D f xs; Some [Real y]) s
  end.

Definition routine := bodies -> machine A -> paths A.

(** As with expressions, the tree is looked at only once. *)
Fixpoint compile_statement (c : stmt) : routine :=
  match c with
  | Sseq a b =>
      let a := compile_statement a in let b := compile_statement b in
      fun run s =>
        match a run s with
        | Done Next s => b run s
        | other => after other (fun e s => match e with Next => b run s | _ => Done e s end)
        end
  | Sif test yes no =>
      let test := compile_test D test in
      let yes := compile_statement yes in let no := compile_statement no in
      fun run s =>
        match test (machine_locals s) (machine_heap s) with
        | Decided true => yes run s
        | Decided false => no run s
        | Undecided =>
            match run_joining D (machine_heap s) c (machine_locals s) with
            | Some r => Done Next (with_locals s r)
            | None => fork c (yes run) (no run) s
            end
        | Fails => Stuck c
        end
  | Sloop test b step =>
      let test := compile_test D test in
      let b := compile_statement b in let step := compile_statement step in
      fun run s =>
        after (repeated (repeated (loop_turn c test (b run) (step run)) fuel) fuel s)
          (fun e s => match e with Continued => Stuck c | _ => Done e s end)
  | Sbreak => fun _ s => Done Broke s
  | Scontinue => fun _ s => Done Continued s
  | Sblock label b =>
      let b := compile_statement b in
      let ends e :=
        match e with Jumped target => if Pos.eqb target label then Next else e | _ => e end in
      fun run s => after (b run s) (fun e s => Done (ends e) s)
  | Sgoto label => fun _ s => Done (Jumped label) s
  | Sreturn es =>
      let results := compile_list D es in
      fun _ s =>
        match results (machine_locals s) (machine_heap s) with
        | Some vs => Done (Returned vs) s
        | None => Stuck c
        end
  | Slocal x bytes scope =>
      let scope := compile_statement scope in
      fun run s =>
        let b := next_region (machine_heap s) in
        match new_region D s Declared x bytes with
        | Some s =>
            after (scope run s) (fun e s => Done e (with_heap s (drop_region (machine_heap s) b)))
        | None => Stuck c
        end
  | Scall targets callee es =>
      let callee := compile D callee in let arguments := compile_list D es in
      fun run s =>
        match callee (machine_locals s) (machine_heap s),
              arguments (machine_locals s) (machine_heap s) with
        | Some (FunctionPointer f), Some vs => run_callee run c targets f vs s
        | _, _ => Stuck c
        end
  | _ => let effect := perform D watch c in
         fun _ s => match effect s with Some s => Done Next s | None => Stuck c end
  end.

Fixpoint compile_functions (functions : program) : ident -> routine :=
  match functions with
  | [] => fun _ _ _ => Stuck Sabort
  | (name, definition) :: rest =>
      let first := compile_statement (body definition) in let others := compile_functions rest in
      fun f => if Pos.eqb name f then first else others f
  end.

Fixpoint to_depth (compiled : ident -> routine) (depth : nat) (f : ident) (s : machine A) :=
  match depth with O => Stuck Sabort | S depth => compiled f (to_depth compiled depth) s end.

Definition run_body : bodies := to_depth (compile_functions p) fuel.

(** * Soundness *)

Context {V : Type} (arith : arithmetic V) (w : world V) (denotes : A -> V -> Prop).
Context (claim : registers V -> memory V -> Prop).
Hypothesis laws : sound D arith w denotes.
Hypothesis checks : observer_sound watch denotes claim.
Notation related := (stands_for denotes).
Notation holds := (machine_holds watch denotes claim).
Notation exec := (exec arith w p).

Inductive ends_as : ending A -> outcome V -> Prop :=
| ends_next : ends_as Next Normal
| ends_broke : ends_as Broke Break
| ends_continued : ends_as Continued Continue
| ends_jumped label : ends_as (Jumped label) (Goto label)
| ends_returned items vs : Forall2 related items vs -> ends_as (Returned items) (Return vs).

(** Some path is stuck or ends as [P] says. *)
Fixpoint some_path (run : paths A) (P : ending A -> machine A -> Prop) : Prop :=
  match run with
  | Stuck _ => True
  | Done e s => P e s
  | Either first second => some_path first P \/ some_path second P
  end.

Definition reaches (c : stmt) (s : state V) (e : ending A) (a : machine A) : Prop :=
  exists o s', exec c s o s' /\ ends_as e o /\ holds a s'.

Definition runs (run : machine A -> paths A) (c : stmt) : Prop :=
  forall a s, holds a s -> some_path (run a) (reaches c s).

Lemma some_path_after run rest (P Q : ending A -> machine A -> Prop) :
  some_path run P -> (forall e a, P e a -> some_path (rest e a) Q) -> some_path (after run rest) Q.
Proof. intros first next. induction run; cbn in *; intuition. Qed.

Lemma some_path_weaken run (P Q : ending A -> machine A -> Prop) :
  some_path run P -> (forall e a, P e a -> Q e a) -> some_path run Q.
Proof. intros first next. induction run; cbn in *; intuition. Qed.

Lemma reaches_intro c s e a o s' : exec c s o s' -> ends_as e o -> holds a s' -> reaches c s e a.
Proof. now exists o, s'. Qed.

#[local] Hint Constructors ends_as Semantics.exec : runs.
#[local] Hint Resolve reaches_intro : runs.

Lemma test_sound a s test : holds a s ->
  answers (compile_test D test (machine_locals a) (machine_heap a)) (eval_test arith w s test).
Proof. intros (? & [_ ?] & _). now apply (compile_test_sound _ _ _ denotes). Qed.

Lemma fork_sound c yes no a c' s :
  (forall budget, some_path (yes (with_forks budget a)) (reaches c' s)) \/
  (forall budget, some_path (no (with_forks budget a)) (reaches c' s)) ->
  some_path (fork c yes no a) (reaches c' s).
Proof.
  unfold fork. destruct (forks a) as [|budget]; [easy|].
  intros [taken|taken]; specialize (taken budget);
    destruct (yes _) as [|[]|], (no _) as [|[]|]; try (left; exact taken); right; exact taken.
Qed.

(** [Continued] means that the loop [c] is back at its head. *)
Definition advances (turn : machine A -> paths A) (c : stmt) : Prop :=
  forall a s, holds a s -> some_path (turn a) (fun e a' =>
    match e with
    | Continued => exists s1, holds a' s1 /\ forall o s2, exec c s1 o s2 -> exec c s o s2
    | _ => reaches c s e a'
    end).

Lemma repeated_advances turn c times : advances turn c -> advances (repeated turn times) c.
Proof.
  intros once. induction times as [|times others]; intros a s before; [now exists s|].
  eapply some_path_after; [now apply (once a s)|]. intros [] a1; try easy.
  intros (s1 & between & so_far). eapply some_path_weaken; [now apply (others a1 s1)|].
  intros [] a2; try (intros (o & s2 & ? & ? & ?); exists o, s2; now auto).
  intros (s2 & ? & ?). exists s2. auto.
Qed.

Lemma loop_turn_advances c test b step run_b run_step : runs run_b b -> runs run_step step ->
  advances (loop_turn c (compile_test D test) run_b run_step) (Sloop test b step).
Proof.
  intros body_runs step_runs a s before. pose proof (test_sound a s test before) as tested.
  unfold loop_turn. destruct (compile_test _ _ _ _) as [| |[]]; try exact I; cbn in tested.
  2: cbn; eauto with runs.
  eapply some_path_after; [now apply (body_runs a s)|]. intros e a1 (o & s1 & ran & ends & between).
  destruct (repeats o) eqn:again.
  - destruct ends; try discriminate;
      (eapply some_path_after; [now apply (step_runs a1 s1)|]);
      intros e a2 (o & s2 & stepped & ends & final); destruct ends; cbn; eauto 6 with runs.
  - pose proof (exec_loop_leave _ _ _ _ _ step _ _ _ tested ran again) as left.
    destruct ends; try discriminate; eapply reaches_intro; eauto with runs; now constructor.
Qed.

Lemma reals_among_sound items vs : Forall2 related items vs ->
  simulates (Forall2 denotes) (reals_among items) (reals_of vs).
Proof.
  induction 1 as [|a v items vs [] _ others]; try exact I; [now apply simulates_some|].
  eapply simulates_map; [exact others | now constructor].
Qed.

Lemma returned_sound e o : ends_as e o -> simulates (Forall2 related) (returned e) (results_of o).
Proof. intros []; try exact I; now apply simulates_some. Qed.

Definition runs_bodies (run : bodies) : Prop :=
  forall f definition, find_function p f = Some definition -> runs (run f) (body definition).

Lemma run_callee_sound run c targets callee es f items vs a s :
  runs_bodies run -> holds a s -> Forall2 related items vs ->
  eval arith w (regs s) (mem s) callee = Some (Vfunction f) ->
  eval_list arith w (regs s) (mem s) es = Some vs ->
  some_path (run_callee run c targets f items a) (reaches (Scall targets callee es) s).
Proof.
  intros each_body before arguments called passed. unfold run_callee.
  pose proof (fun items vs both =>
                receive_items_sound denotes targets items vs _ _ both (proj1 before))
    as receives.
  destruct (find_function p f) as [definition|] eqn:found.
  - pose proof (bind_items_sound _ _ _ arguments (parameters definition) _ _
                  (no_locals_hold _ no_registers))
      as bound.
    destruct (bind_items _ _ _); [|exact I]. destruct bound as (values & bound & entry).
    eapply some_path_after; [apply (each_body _ _ found), with_locals_sound; eassumption|].
    intros e a1 (o & s1 & ran & results%returned_sound & final).
    destruct (returned e); [|exact I]. destruct results as (rs & results & received%receives).
    destruct (receive_items _ _ _); [|exact I]. destruct received as (r & ? & ?).
    eapply reaches_intro;
      [eapply exec_call; eassumption | constructor | now apply with_locals_sound].
  - apply reals_among_sound in arguments. destruct (reals_among items); [|exact I].
    destruct arguments as (xs & reals & result%(callback_sound _ _ _ _ laws f)).
    destruct (dom_callback _ _ _) as [y|]; [|exact I]. destruct result as (x & result & known).
    specialize (receives [Real y] [Vreal x] ltac:(now repeat constructor)).
    destruct (receive_items _ _ _); [|exact I]. destruct receives as (r & ? & ?).
    eapply reaches_intro;
      [eapply exec_callback; eassumption | constructor | now apply with_locals_sound].
Qed.

Lemma perform_runs c : runs (fun a => done_or c (perform D watch c a)) c.
Proof.
  intros a s before. pose proof (perform_sound _ _ _ _ _ _ laws c a s checks before) as performed.
  destruct (perform _ _ _ _); [|exact I]. destruct performed as (s' & ? & ?). cbn. eauto with runs.
Qed.

Lemma sequence_runs a b run_a run_b : runs run_a a -> runs run_b b ->
  runs (fun s => after (run_a s) (fun e s => match e with Next => run_b s | _ => Done e s end))
    (Sseq a b).
Proof.
  intros first second a0 s before. eapply some_path_after; [now apply (first a0 s)|].
  intros e a1 (o & s1 & ran & ends & between). pose proof ends as ended.
  destruct ends;
    try (eapply reaches_intro; [apply exec_seq_leave| |]; (eassumption || discriminate)).
  eapply some_path_weaken; [now apply (second a1 s1)|]. intros e a2 (o & s2 & ? & ? & ?).
  eauto with runs.
Qed.

Lemma compile_statement_sound run : runs_bodies run -> forall c, runs (compile_statement c run) c.
Proof.
  intros each_body.
  induction c
    as [| | | |c1 first c2 second|test yes taken no skipped|test b turns step steps| |
       |label b inner|label|es|targets callee es|x bytes scope inner| | | | | | | | |];
    try exact (perform_runs _); intros a s before; cbn [compile_statement].
  - pose proof (sequence_runs _ _ _ _ first second a s before) as both. cbv beta in both.
    now destruct (compile_statement c1 run a) as [|[]|].
  - assert (branch : forall (holding : bool) a',
      holds a' s -> eval_test arith w s test = Some holding ->
      some_path (compile_statement (if holding then yes else no) run a')
        (reaches (Sif test yes no) s)).
    { intros holding a' same tested.
      apply some_path_weaken with (reaches (if holding then yes else no) s);
        [destruct holding; auto|].
      intros e a1 (o & s1 & ? & ? & ?). eauto with runs. }
    pose proof (test_sound a s test before) as tested.
    destruct (compile_test _ _ _ _) as [| |[]];
      [exact I| |now apply (branch true)|now apply (branch false)].
    destruct (run_joining _ _ _ _) eqn:joined.
    + eapply run_joining_sound in joined as (values & ran & ?); [|exact laws|apply before..].
      eapply reaches_intro; [exact ran | constructor | now apply with_locals_sound].
    + apply fork_sound.
      destruct tested as [[] tested]; [left | right]; intros budget;
        now apply (branch _ (with_forks budget a) before tested).
  - eapply some_path_after.
    + apply repeated_advances; [apply repeated_advances, loop_turn_advances|]; eassumption.
    + now intros [].
  - cbn. eauto with runs.
  - cbn. eauto with runs.
  - eapply some_path_after; [now apply (inner a s)|]. intros e a1 (o & s1 & ran & ends & final).
    eapply reaches_intro; [apply exec_block, ran | | assumption].
    destruct ends; cbn; try destruct (Pos.eqb _ _); now constructor.
  - cbn. eauto with runs.
  - pose proof (values_sound _ _ _ _ _ _ laws a s before es) as values.
    destruct (compile_list _ _ _ _); [|exact I]. destruct values as (vs & ? & ?). cbn.
    eauto with runs.
  - pose proof (compiled_sound _ _ _ _ _ _ laws a s before callee) as called.
    pose proof (values_sound _ _ _ _ _ _ laws a s before es) as values.
    destruct (compile _ _ _ _); [|exact I]. destruct called as (v & called & known).
    destruct known; try exact I. destruct (compile_list _ _ _ _); [|exact I].
    destruct values as (vs & ? & ?). now apply run_callee_sound with vs.
  - pose proof (new_region_sound _ _ _ _ _ _ laws a s Declared x bytes before) as created.
    destruct (new_region _ _ _ _ _) as [a1|]; [|exact I].
    destruct created as (s1 & created & between).
    eapply some_path_after; [now apply (inner a1 s1)|]. intros e a2 (o & s2 & ran & ends & final).
    eapply reaches_intro; [eapply exec_local; eassumption | assumption|].
    destruct before as (_ & [-> _] & _). apply with_heap_sound, drop_region_sound, final.
    assumption.
Qed.

Lemma compile_functions_spec functions f definition : find_function functions f = Some definition ->
  compile_functions functions f = compile_statement (body definition).
Proof.
  induction functions as [|[name first] rest others]; [discriminate|].
  cbn [find_function compile_functions]. destruct (Pos.eqb name f); [now intros [= ->]|assumption].
Qed.

Theorem run_body_sound : runs_bodies run_body.
Proof.
  unfold run_body. generalize fuel. intros depth.
  induction depth as [|depth shallower]; intros f definition found a s; [easy|].
  cbn [to_depth]. rewrite (compile_functions_spec _ _ _ found). now apply compile_statement_sound.
Qed.

End Control.
