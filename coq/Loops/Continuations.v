(** A symbolic state with what is left to do, and what it means that the run goes well from there.
    Not trusted. *)
From Coq Require Import ZArith Reals List Bool.
From Certgen Require Import C.Syntax C.Memory C.Semantics C.Exact Spec.Call.
From Certgen Require Import Loops.Table Loops.Regions Loops.Operations Loops.Expressions.
Import ListNotations.

Section Generic.
Context {V : Type} {M : mode V}.
Notation region := (@region V).

(** [passed] tells that the run has met the point of a claim inside a body. *)
Record sketch := Sketch { known : table (value V); regions : table region; passed : bool }.

Inductive frame :=
| Then (c : stmt)
| InBody (test : expr) (body step : stmt)
| InStep (test : expr) (body step : stmt)
| InBlock (label : ident)
| InScope (key : positive) (number : Z)                   (** of a local object *)
| InCall (targets : list ident) (saved : table (value V))
| Enter (f : ident) (arguments : list (value V)).         (** the certified function *)

Definition shows (known : table (value V)) (regions : table region) (s : scene V) : Prop :=
  registers_hold known (scene_regs s) /\ memory_holds regions (scene_mem s).

Definition claimed (claim : scene V -> Prop) known regions : Prop :=
  forall s, shows known regions s -> claim s.

Section Continuations.
Variables (w : world V) (p : program) (j : junk V) (at_ : point) (claim : scene V -> Prop).

Definition leads (c : stmt) (s : state V) (next : outcome V -> state V -> Prop) : Prop :=
  exists o s', exec (arithmetic_of M) w p c s o s' /\ next o s'.

(** Having reached [s] with outcome [o], the run ends and meets the claim. *)
Fixpoint resumes (todo : list frame) (o : outcome V) (s : state V) : Prop :=
  match todo with
  | [] => exists results, results_of o = Some results /\
            scenes_at at_ j results s <> [] /\ Forall claim (scenes_at at_ j results s)
  | top :: rest =>
      let stepped test body step o s :=
        match o with
        | Normal => leads (Sloop test body step) s (resumes rest)
        | Break => resumes rest Normal s
        | _ => False
        end in
      match top with
      | Then c => match o with Normal => leads c s (resumes rest) | _ => resumes rest o s end
      | InBody test body step =>
          if repeats o then leads step s (stepped test body step) else resumes rest (after_loop o) s
      | InStep test body step => stepped test body step o s
      | InBlock label => resumes rest (after_block label o) s
      | InScope _ b => resumes rest o (with_mem s (set_block (mem s) b None))
      | InCall targets saved =>
          forall r, registers_hold saved r -> exists results r',
            results_of o = Some results /\ receive targets results r = Some r' /\
            resumes rest Normal (with_regs s r')
      | Enter f arguments =>
          o = Normal /\ exists definition locals,
            find_function p f = Some definition /\
            bind (parameters definition) arguments no_registers = Some locals /\
            leads (body definition) (with_regs s locals) (resumes rest)
      end
  end.

Definition met_so_far (passed : bool) (s : state V) : Prop :=
  match at_ with
  | Exit => True
  | Inside label =>
      let seen := scenes_at (Inside label) j [] s in
      (passed = true -> seen <> []) /\ Forall claim seen
  end.

Definition describes (a : sketch) (s : state V) : Prop :=
  registers_hold (known a) (regs s) /\ memory_holds (regions a) (mem s) /\ met_so_far (passed a) s.

Definition proceeds (todo : list frame) (o : outcome V) (a : sketch) : Prop :=
  forall s, describes a s -> resumes todo o s.

Lemma leads_seq a b s rest :
  leads a s (resumes (Then b :: rest)) -> leads (Sseq a b) s (resumes rest).
Proof.
  intros (o & s1 & first & later). destruct o.
  1: destruct later as (o2 & s2 & ? & ?); exists o2, s2; eauto using exec_seq.
  all: do 2 eexists; split; [now apply exec_seq_leave; [eassumption|] | assumption].
Qed.

Lemma leads_loop test b step s rest :
  eval_test (arithmetic_of M) w s test = Some true ->
  leads b s (resumes (InBody test b step :: rest)) ->
  leads (Sloop test b step) s (resumes rest).
Proof.
  intros entered (o & s1 & ran & later). cbn in later. destruct (repeats o) eqn:again.
  - destruct later as ([] & s2 & stepped & later); try easy.
    + destruct later as (o' & s3 & ? & ?). exists o', s3. eauto using exec_loop_again.
    + exists Normal, s2. eauto using exec_loop_step_break.
  - exists (after_loop o), s1. eauto using exec_loop_leave.
Qed.

Lemma ensures_by_execution setup f arguments objects regions :
  memory_holds regions (memory_of objects) ->
  proceeds [Then setup; Enter f arguments] Normal (Sketch [] regions false) ->
  ensures (arithmetic_of M) w j (Call p setup f arguments objects) at_ claim.
Proof.
  intros holds goes_well.
  destruct (goes_well (initial_state (Call p setup f arguments objects)))
    as (? & ready & ? & -> & definition & locals & ? & ? & o & final & ? & results & ? & ?).
  - split; [easy|]. split; [assumption|]. unfold met_so_far. destruct at_; now cbn.
  - exists results, final. split; [|assumption]. now exists ready, definition, locals, o.
Qed.

End Continuations.

End Generic.
