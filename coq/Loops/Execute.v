(** The symbolic executor. It takes one list of hints for each statement that does something, and
    stops when they run out. Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia.
From Certgen Require Import C.Syntax C.Memory C.Semantics C.Exact Spec.Call.
From Certgen Require Import Loops.Table Loops.Regions Loops.Operations.
From Certgen Require Import Loops.Expressions Loops.Continuations Loops.Effects.
Import ListNotations.

Section Generic.
Context {V : Type} {M : mode V}.
Notation hint := (@hint V).
Notation frame := (@frame V).
Notation sketch := (@sketch V).

Definition continuation := list frame -> outcome V -> sketch -> Prop.

Fixpoint check_bind (xs : list ident) (vs : list (value V)) (known : table (value V))
    (next : table (value V) -> Prop) : Prop :=
  match xs, vs with
  | [], [] => next known
  | x :: xs, v :: vs => check_bind xs vs (put known x v) next
  | _, _ => False
  end.

Definition check_receive xs vs known (next : table (value V) -> Prop) : Prop :=
  match xs with [] => next known | _ => check_bind xs vs known next end.

Definition is_at (at_ : point) (label : ident) : bool :=
  match at_ with Inside here => Pos.eqb label here | Exit => false end.

Section Execute.
(** [functions] is [p], evaluated. *)
Variables (w : world V) (p functions : program) (j : junk V) (at_ : point).
Variable claim : scene V -> Prop.

Definition check_call targets callee arguments rest (a : sketch) hints (next : continuation) :=
  evaluate w a callee hints (fun f hints =>
  check_list w (known a) (regions a) arguments hints (fun vs hints =>
    match f with
    | Vfunction f =>
        match find_function functions f, reals_of vs, hints with
        | Some definition, _, _ => check_bind (parameters definition) vs [] (fun locals =>
            next (Then (body definition) :: InCall targets (known a) :: rest) Normal
                 (with_known a locals))
        | None, Some xs, Gives y :: _ =>
            callback w f xs = Some y /\
            check_receive targets [Vreal y] (known a)
              (fun new => next rest Normal (with_known a new))
        | _, _, _ => False
        end
    | _ => False
    end)).

Definition perform (c : stmt) (rest : list frame) (a : sketch) hints (next : continuation) : Prop :=
  match c with
  | Sif test yes no => check_test w (known a) (regions a) test hints (fun holds _ =>
      next (Then (if holds then yes else no) :: rest) Normal a)
  | Sloop test b step => check_test w (known a) (regions a) test hints (fun holds _ =>
      next (if holds then Then b :: InBody test b step :: rest else rest) Normal a)
  | Sreturn results =>
      check_list w (known a) (regions a) results hints (fun vs _ => next rest (Return vs) a)
  | Scall targets callee arguments => check_call targets callee arguments rest a hints next
  | Slocal x size scope => check_allocation w a Declared x size hints (fun key b =>
      next (Then scope :: InScope key b :: rest) Normal)
  | Sobserve label =>
      if is_at at_ label
      then claimed claim (known a) (regions a)
        /\ next rest Normal (Sketch (known a) (regions a) true)
      else next rest Normal a
  | _ => check_effect w c a hints (next rest Normal)
  end.

Definition finish (o : outcome V) (a : sketch) : Prop :=
  match results_of o, at_ with
  | Some results, Exit => claimed claim (numbered 1 results) (regions a)
  | Some _, Inside _ => if passed a then True else False
  | None, _ => False
  end.

(** One move that needs no hint, or else [blocked] at the next statement. *)
Definition move (next : continuation) (blocked : stmt -> list frame -> sketch -> Prop)
    : continuation := fun todo o a =>
  match todo with
  | [] => finish o a
  | Then c :: rest =>
      match o, c with
      | Normal, Sskip => next rest Normal a
      | Normal, Sseq first second => next (Then first :: Then second :: rest) Normal a
      | Normal, Sunset x => next rest Normal (with_known a (drop (known a) x))
      | Normal, Sbreak => next rest Break a
      | Normal, Scontinue => next rest Continue a
      | Normal, Sgoto label => next rest (Goto label) a
      | Normal, Sblock label b => next (Then b :: InBlock label :: rest) Normal a
      | Normal, _ => blocked c rest a
      | _, _ => next rest o a
      end
  | InBody test b step :: rest =>
      if repeats o then next (Then step :: InStep test b step :: rest) Normal a
      else next rest (after_loop o) a
  | InStep test b step :: rest =>
      match o with
      | Normal => next (Then (Sloop test b step) :: rest) Normal a
      | Break => next rest Normal a
      | _ => False
      end
  | InBlock label :: rest => next rest (after_block label o) a
  | InScope key b :: rest => lookup (regions a) key (fun r =>
      check_block r [] b (next rest o (with_regions a (drop (regions a) key))))
  | InCall targets saved :: rest =>
      match results_of o with
      | Some results =>
          check_receive targets results saved (fun new => next rest Normal (with_known a new))
      | None => False
      end
  | Enter f arguments :: rest =>
      match o, find_function functions f with
      | Normal, Some definition => check_bind (parameters definition) arguments [] (fun locals =>
          next (Then (body definition) :: rest) Normal (with_known a locals))
      | _, _ => False
      end
  end.

Fixpoint moves (fuel : nat) blocked : continuation := fun todo o a =>
  match fuel with O => False | S less => move (moves less blocked) blocked todo o a end.

Definition most_moves : nat := 2000.

Fixpoint run (plan : list (list hint)) : continuation := fun todo o a =>
  moves most_moves (fun c rest a =>
    match plan with
    | [] => proceeds w p j at_ claim (Then c :: rest) Normal a
    | hints :: later => perform c rest a hints (run later)
    end) todo o a.

(** * Soundness *)

Hypothesis evaluated : functions = p.

Notation goes_well := (proceeds w p j at_ claim).

Definition sound (next : continuation) := forall todo o a, next todo o a -> goes_well todo o a.

Lemma check_bind_sound xs vs known r next :
  registers_hold known r -> check_bind xs vs known next ->
  exists known' r', bind xs vs r = Some r' /\ registers_hold known' r' /\ next known'.
Proof.
  revert vs known r. induction xs as [|x xs shorter]; intros [|v vs] known r; cbn; try easy; eauto.
  intros holds. now apply shorter, put_register.
Qed.

Lemma check_receive_sound xs vs known r next :
  registers_hold known r -> check_receive xs vs known next ->
  exists known' r', receive xs vs r = Some r' /\ registers_hold known' r' /\ next known'.
Proof. destruct xs; [cbn; eauto | apply check_bind_sound]. Qed.

Lemma describes_known a s known r :
  describes j at_ claim a s -> registers_hold known r ->
  describes j at_ claim (with_known a known) (with_regs s r).
Proof. intros [_ ?] ?. now split. Qed.

Lemma no_registers_hold : @registers_hold V [] no_registers.
Proof. easy. Qed.

Lemma check_call_sound targets callee es rest a hints next :
  sound next -> check_call targets callee es rest a hints next ->
  goes_well (Then (Scall targets callee es) :: rest) Normal a.
Proof.
  intros next_sound checked s described. move checked at bottom.
  pose proof described as (in_regs & in_mem & _).
  apply (evaluate_sound w _ _ _ _ _ described) in checked as (f & ? & is_f & checked).
  apply (check_list_sound w _ _ _ _ in_regs in_mem) in checked as (vs & left & are_vs & checked).
  destruct f as [| | | |f]; try easy. rewrite evaluated in checked.
  destruct (find_function p f) as [definition|] eqn:found.
  - apply (check_bind_sound _ _ _ _ _ no_registers_hold) in checked
      as (? & locals & ? & bound & later).
    destruct (next_sound _ _ _ later _ (describes_known _ _ _ _ described bound))
      as (o & s1 & ? & back).
    destruct (back _ in_regs) as (results & r & ? & ? & ?).
    exists Normal, (with_regs s1 r). eauto using exec_call.
  - destruct (reals_of vs) as [xs|] eqn:are_reals, left as [|[] left]; try easy.
    destruct checked as [? (? & r & ? & bound & later)%(check_receive_sound _ _ _ _ _ in_regs)].
    exists Normal, (with_regs s r). split; [eauto using exec_callback|].
    now apply (next_sound _ _ _ later), describes_known.
Qed.

Lemma observe_sound label rest a next :
  sound next -> perform (Sobserve label) rest a [] next ->
  goes_well (Then (Sobserve label) :: rest) Normal a.
Proof.
  intros next_sound checked s (in_regs & in_mem & met). do 2 eexists.
  split; [now apply exec_effect|]. cbn in checked. destruct (is_at at_ label) eqn:here.
  - destruct checked as [holds later]. apply (next_sound _ _ _ later). do 2 (split; [assumption|]).
    unfold met_so_far in *. destruct at_; [easy|]. cbn in *. rewrite here. split; [easy|].
    constructor; [now apply holds | apply met].
  - apply (next_sound _ _ _ checked). do 2 (split; [assumption|]).
    unfold met_so_far in *. destruct at_; [easy|]. cbn in *. now rewrite here.
Qed.

Lemma perform_sound c rest a hints next :
  sound next -> perform c rest a hints next -> goes_well (Then c :: rest) Normal a.
Proof.
  intros next_sound.
  assert (by_effect :
    check_effect w c a hints (next rest Normal) -> goes_well (Then c :: rest) Normal a).
  { intros checked s described. move checked at bottom.
    apply (check_effect_sound w _ _ _ _ _ described) in checked as (s' & a' & ? & ? & later).
    exists Normal, s'. split; [now apply exec_effect | now apply (next_sound _ _ _ later)]. }
  destruct c; try exact by_effect; clear by_effect;
    [| | |now apply check_call_sound| |now apply observe_sound];
    intros checked s described; move checked at bottom;
      pose proof described as (in_regs & in_mem & _).
  - apply (check_test_sound w _ _ _ _ in_regs in_mem) in checked as (holds & _ & ? & later).
    destruct (next_sound _ _ _ later _ described) as (o & s' & ? & ?).
    exists o, s'. split; [now apply exec_if with holds | assumption].
  - apply (check_test_sound w _ _ _ _ in_regs in_mem) in checked as ([] & _ & ? & later);
      pose proof (next_sound _ _ _ later _ described).
    + now apply leads_loop.
    + exists Normal, s. split; [now apply exec_loop_end | assumption].
  - apply (check_list_sound w _ _ _ _ in_regs in_mem) in checked as (vs & _ & ? & later).
    exists (Return vs), s. split; [now apply exec_return | now apply (next_sound _ _ _ later)].
  - apply (check_allocation_sound w _ _ _ _ _ described) in checked
      as (key & s1 & ? & ? & now & later).
    destruct (next_sound _ _ _ later _ now) as (o & s2 & ? & released).
    do 2 eexists. split; [eauto using exec_local | exact released].
Qed.

Lemma find_numbered {A} (all : list A) from key v :
  find (numbered from all) key = Some v ->
  (from <= key)%positive /\ nth_error all (Pos.to_nat key - Pos.to_nat from) = Some v.
Proof.
  revert from. induction all as [|a rest shorter]; intros from; cbn; [easy|].
  destruct (Pos.eqb_spec key from) as [->|].
  - rewrite Nat.sub_diag. intros [= ->]. split; [lia | reflexivity].
  - intros [? <-]%shorter. split; [lia|].
    now replace (Pos.to_nat key - Pos.to_nat from)%nat
      with (S (Pos.to_nat key - Pos.to_nat (Pos.succ from))) by lia.
Qed.

Lemma finish_sound o a : finish o a -> goes_well [] o a.
Proof.
  unfold finish. intros checked s (_ & in_mem & met). cbn. unfold met_so_far in met.
  destruct (results_of o) as [results|]; [|easy]. exists results. split; [reflexivity|].
  destruct at_.
  - split; [easy|]. repeat constructor. apply checked. split; [|assumption].
    intros x v [_ <-]%find_numbered. cbn. now rewrite <- Nat.sub_1_r.
  - destruct (passed a); [|easy]. split; now apply met.
Qed.

Lemma move_sound next (blocked : stmt -> list frame -> sketch -> Prop) :
  sound next -> (forall c rest a, blocked c rest a -> goes_well (Then c :: rest) Normal a) ->
  sound (move next blocked).
Proof.
  intros next_sound blocked_sound
    [|[c|test b step|test b step|label|key b|targets saved|f vs] rest] o a;
    cbn [move].
  - apply finish_sound.
  - destruct o; try exact (next_sound rest _ a).
    destruct c; try apply blocked_sound; intros later%next_sound s described.
    + exists Normal, s. split; [now apply exec_effect | auto].
    + do 2 eexists. split; [now apply exec_effect|]. apply later, describes_known; [assumption|].
      intros y v. rewrite find_drop. unfold set_register.
      destruct (Pos.eqb y x); [easy | apply described].
    + now apply leads_seq, later.
    + exists Break, s. split; [apply exec_break | auto].
    + exists Continue, s. split; [apply exec_continue | auto].
    + destruct (later s described) as (o & s' & ? & ?).
      exists (after_block label o), s'. split; [now apply exec_block | assumption].
    + exists (Goto label), s. split; [apply exec_goto | auto].
  - unfold proceeds. cbn [resumes]. destruct (repeats o); intros later%next_sound; exact later.
  - destruct o; try easy; intros later%next_sound; exact later.
  - intros later%next_sound. exact later.
  - intros (r & found & [placed later%next_sound]%check_block_sound)%lookup_found s (? & ? & ?).
    apply later. split; [assumption|]. split; [now apply release_holds with r [] | assumption].
  - intros checked s described r in_saved. destruct (results_of o) as [results|]; [|easy].
    apply (check_receive_sound _ _ _ _ _ in_saved) in checked
      as (? & r' & ? & ? & later%next_sound).
    exists results, r'. auto using describes_known.
  - rewrite evaluated. destruct o; try easy. intros checked s described. split; [reflexivity|].
    destruct (find_function p f) as [definition|]; [|easy].
    apply (check_bind_sound _ _ _ _ _ no_registers_hold) in checked
      as (? & r & ? & ? & later%next_sound).
    exists definition, r. do 2 (split; [easy|]). now apply later, describes_known.
Qed.

Lemma moves_sound fuel (blocked : stmt -> list frame -> sketch -> Prop) :
  (forall c rest a, blocked c rest a -> goes_well (Then c :: rest) Normal a) ->
  sound (moves fuel blocked).
Proof. intros ?. induction fuel; [easy | now apply move_sound]. Qed.

Theorem run_sound plan todo o a : run plan todo o a -> goes_well todo o a.
Proof.
  revert todo o a. induction plan as [|hints later shorter]; apply moves_sound; [easy|].
  intros c rest a. now apply perform_sound.
Qed.

End Execute.

End Generic.
