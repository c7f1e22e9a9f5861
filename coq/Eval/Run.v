(** Running a whole call over a domain. [check_call_sound] is what provers use. Not trusted. *)
From Coq Require Import ZArith Bool List Lia FMapPositive.
From Certgen Require Import C.Syntax C.Memory C.Semantics Spec.Call.
From Certgen Require Export Eval.Domain Eval.Outline.
From Certgen Require Import Eval.Items Eval.Store Eval.Expressions Eval.Effects Eval.Control.
Import ListNotations.

(** Built once, and shared by every loop and call. *)
Definition fuel : nat := Pos.to_nat 16384.

(** A run splits into at most [2 ^ fork_budget] paths that go on. *)
Definition fork_budget : nat := 6.

Section Run.
Context {A : Type} (D : domain A).

Definition run_paths (watch : observer A) (st : start A) : paths A :=
  let run := run_body D watch (start_program st) fuel in
  let setup := compile_statement D watch (start_program st) fuel (start_setup st) in
  after (setup run (Machine (PositiveMap.empty _) (start_heap st) false fork_budget))
    (fun e ready =>
       match e, find_function (start_program st) (start_function st) with
       | Next, Some definition =>
           match bind_items (parameters definition) (start_arguments st) (PositiveMap.empty _) with
           | Some r => run (start_function st) (with_locals ready r)
           | None => Stuck Sabort
           end
       | _, _ => Stuck Sabort
       end).

Fixpoint number_from (x : ident) (results : list (item A)) : locals A :=
  match results with
  | [] => PositiveMap.empty _
  | v :: rest => PositiveMap.add x v (number_from (Pos.succ x) rest)
  end.

Definition exit_snapshot (e : ending A) (s : machine A) : option (snapshot A) :=
  do results <- returned e; Some (Snapshot (number_from 1%positive results) (machine_heap s)).

Fixpoint every_path (run : paths A) (good : ending A -> machine A -> bool) : bool :=
  match run with
  | Stuck _ => false
  | Done e s => good e s
  | Either first second => if every_path first good then every_path second good else false
  end.

Definition observer_at (at_ : point) (check : snapshot A -> bool) : observer A :=
  Observer (fun label => match at_ with Inside wanted => Pos.eqb label wanted | Exit => false end)
    (fun r h => check (Snapshot r h)).

(** The call returns, it passes the point, and [check] accepts the state each time that it does. *)
Definition check_call (st : start A) (at_ : point) (check : snapshot A -> bool) : bool :=
  every_path (run_paths (observer_at at_ check) st) (fun e s =>
    match exit_snapshot e s, at_ with
    | Some final, Exit => check final
    | Some _, Inside _ => passed s
    | None, _ => false
    end).

(** For tests and for finding faults: each path's state on exit, or where it got stuck. *)
Definition run_call (st : start A) : list (snapshot A + stmt) :=
  (fix exits run :=
     match run with
     | Stuck c => [inr c]
     | Done e s => [match exit_snapshot e s with Some final => inl final | None => inr Sabort end]
     | Either first second => exits first ++ exits second
     end) (run_paths (observer_at Exit (fun _ => true)) st).

Context {V : Type} (arith : arithmetic V) (w : world V) (denotes : A -> V -> Prop).
Hypothesis laws : sound D arith w denotes.

Lemma every_path_sound run good P :
  every_path run good = true -> some_path run P -> exists e s, good e s = true /\ P e s.
Proof.
  induction run as [|e s|first left second right]; cbn; [discriminate | eauto |].
  destruct (every_path first good); [tauto | discriminate].
Qed.

Lemma number_from_sound items vs :
  Forall2 (stands_for denotes) items vs ->
  forall x y,
    simulates (stands_for denotes) (PositiveMap.find y (number_from x items))
      (if Pos.leb x y then nth_error vs (Pos.to_nat y - Pos.to_nat x) else None).
Proof.
  induction 1 as [|a v items vs known _ others]; intros x y; cbn [number_from].
  - now rewrite PositiveMap.gempty.
  - destruct (Pos.eq_dec y x) as [->|].
    + rewrite PositiveMap.gss, Pos.leb_refl, Nat.sub_diag. now apply simulates_some.
    + rewrite PositiveMap.gso by assumption. specialize (others (Pos.succ x) y).
      destruct (Pos.leb_spec x y), (Pos.leb_spec (Pos.succ x) y); try lia; [|assumption].
      now replace (Pos.to_nat y - Pos.to_nat x)%nat
        with (S (Pos.to_nat y - Pos.to_nat (Pos.succ x))) by lia.
Qed.

Lemma run_paths_sound watch claim st c :
  observer_sound watch denotes claim -> starts denotes st c ->
  some_path (run_paths watch st)
    (fun e a =>
       forall items, returned e = Some items ->
       exists results final,
         returns arith w c results final /\ Forall2 (stands_for denotes) items results /\
         machine_holds watch denotes claim a final).
Proof.
  intros checks [program setup function arguments objects]. unfold run_paths.
  rewrite program, setup, function.
  pose proof (run_body_sound D watch (call_program c) fuel arith w denotes claim laws checks)
    as runs.
  eapply some_path_after.
  { apply (compile_statement_sound _ _ _ _ _ _ _ _ laws checks _ runs _ _ (initial_state c)).
    split; [apply no_locals_hold|]. split; [exact objects|]. split; [constructor | discriminate]. }
  intros e a (o & ready & prepared & ends & holds). destruct ends; try exact I.
  destruct (find_function _ _) as [definition|] eqn:found; [|exact I].
  pose proof (bind_items_sound _ _ _ arguments (parameters definition) _ _
                (no_locals_hold _ no_registers))
    as bound.
  destruct (bind_items _ _ _); [|exact I]. destruct bound as (values & bound & entry).
  eapply some_path_weaken; [apply (runs _ _ found), with_locals_sound; eassumption|].
  intros e' a' (o' & final & ran & ends%returned_sound & final_holds) items given.
  rewrite given in ends. destruct ends as (results & ? & ?).
  exists results, final. split; [now exists ready, definition, values, o' | auto].
Qed.

Theorem check_call_sound j st c at_ check (claim : scene V -> Prop) :
  starts denotes st c -> (forall a s, shows denotes a s -> check a = true -> claim s) ->
  check_call st at_ check = true ->
  ensures arith w j c at_ claim.
Proof.
  intros started meaning checked.
  assert (checks : observer_sound (observer_at at_ check) denotes (fun r m => claim (Scene j r m)))
    by (intros r h values m ? ?; now apply meaning).
  destruct (every_path_sound _ _ _ checked (run_paths_sound _ _ _ _ checks started))
    as (e & a & good & real).
  unfold exit_snapshot in good. destruct (returned e) as [items|]; [|discriminate].
  destruct (real items eq_refl)
    as (results & final & returning & related & _ & memory_holds & seen & met).
  exists results, final. split; [assumption|]. destruct at_ as [|label]; cbn [scenes_at].
  - split; [discriminate|]. repeat constructor. refine (meaning _ _ _ good). split; [|assumption].
    intros x. cbn [scene_regs snapshot_locals]. rewrite <- Nat.sub_1_r.
    pose proof (number_from_sound _ _ related 1%positive x) as numbered. now destruct x.
  - split; [intros none%map_eq_nil; now apply met | now apply Forall_map].
Qed.

End Run.
