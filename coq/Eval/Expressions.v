(** Expressions over a domain, and the proof that they simulate [eval]. Not trusted. *)
From Coq Require Import ZArith QArith Bool List Lia FMapPositive.
From Certgen Require Import C.Syntax C.Integers C.Memory C.Semantics.
From Certgen Require Import Eval.Domain Eval.Items Eval.Blocks Eval.Store.
Import ListNotations.
Local Open Scope Z_scope.

Definition locals (A : Type) := PositiveMap.t (item A).

Scheme Equality for int_op.
Scheme Equality for real_op.
Scheme Equality for real_fn.

(** Recognises the two factors of a square. It may miss some, and stops at the first difference. *)
Fixpoint same_expr (e f : expr) : bool :=
  match e, f with
  | Evar x, Evar y => Pos.eqb x y
  | Eint x, Eint y | Eglobal x, Eglobal y => x =? y
  | Eload s a, Eload t b => if same_expr a b then scalar_eqb s t else false
  | Eshift a u i, Eshift b v j => if same_expr a b then same_expr i j && (u =? v) else false
  | Eint_op o s a i, Eint_op p t b j =>
      if same_expr a b then same_expr i j && int_op_beq o p && int_type_beq s t else false
  | Ereal_op o s a i, Ereal_op p t b j =>
      if same_expr a b then same_expr i j && real_op_beq o p && precision_beq s t else false
  | Ereal_fn o s a, Ereal_fn p t b => same_expr a b && real_fn_beq o p && precision_beq s t
  | Eto_int s a, Eto_int t b => same_expr a b && int_type_beq s t
  | Eto_real s a, Eto_real t b => same_expr a b && precision_beq s t
  | _, _ => false
  end.

Lemma same_expr_sound e : forall f, same_expr e f = true -> e = f.
Proof.
  induction e; intros []; cbn; try discriminate;
    try (destruct (same_expr _ _) eqn:first; [|discriminate]);
    rewrite ?andb_true_iff, ?Z.eqb_eq, ?Pos.eqb_eq, ?scalar_eqb_eq; intros same; f_equal;
    intuition auto using internal_int_op_dec_bl, internal_real_op_dec_bl, internal_real_fn_dec_bl,
      internal_int_type_dec_bl, internal_precision_dec_bl.
Qed.

Section Expressions.
Context {A : Type} (D : domain A).

Definition decided (result : option bool) : answer :=
  match result with Some holds => Decided holds | None => Fails end.

Definition compare_items (h : heap A) (r : relation) (a b : item A) : answer :=
  match a, b with
  | Known x, Known y => Decided (relation_holds r (x ?= y))
  | Known x, Range low high => compare_ranges r x x low high
  | Range low high, Known y => compare_ranges r low high y y
  | Range l1 h1, Range l2 h2 => compare_ranges r l1 h1 l2 h2
  | Real x, Real y => dom_compare D r x y
  | Pointer b1 o1, Pointer b2 o2 =>
      if Pos.eqb b1 b2 then Decided (relation_holds r (o1 ?= o2))
      else if heap_inside h b1 o1 && heap_inside h b2 o2 then decided (equality r false)
      else Fails
  | FunctionPointer f, FunctionPointer g => decided (equality r (Pos.eqb f g))
  | Null, Null => decided (equality r true)
  | Null, (Pointer _ _ | FunctionPointer _) | (Pointer _ _ | FunctionPointer _), Null =>
      decided (equality r false)
  | _, _ => Fails
  end.

Definition item_of_answer (a : answer) : option (item A) :=
  match a with
  | Decided true => Some (Known 1)
  | Decided false => Some (Known 0)
  | Undecided => Some (Range 0 1)
  | Fails => None
  end.

Definition as_item (result : option A) : option (item A) := do a <- result; Some (Real a).

Fixpoint evaluate (r : locals A) (h : heap A) (e : expr) : option (item A) :=
  match e with
  | Eint z => Some (Known z)
  | Ereal t written meant => as_item (dom_literal D t written meant)
  | Enull => Some Null
  | Eglobal b => match b with Zpos b => Some (Pointer b 0) | _ => None end
  | Efunction f => Some (FunctionPointer f)
  | Evar x => PositiveMap.find x r
  | Eload t address =>
      match evaluate r h address with
      | Some (Pointer b offset) => heap_load h t b offset
      | _ => None
      end
  | Eint_op op t a b => do x <- evaluate r h a; do y <- evaluate r h b; item_binary op t x y
  | Ereal_op op t a b =>
      match evaluate r h a with
      | Some (Real x) =>
          if match op with Fmul => same_expr a b | _ => false end then as_item (dom_square D t x)
          else match evaluate r h b with
               | Some (Real y) => as_item (dom_binary D op t x y)
               | _ => None
               end
      | _ => None
      end
  | Ereal_fn f t a =>
      match evaluate r h a with Some (Real x) => as_item (dom_unary D f t x) | _ => None end
  | Ecompare c a b =>
      do x <- evaluate r h a; do y <- evaluate r h b; item_of_answer (compare_items h c x y)
  | Econd test a b =>
      do v <- evaluate r h test;
      match truth_of v with
      | Decided true => evaluate r h a
      | Decided false => evaluate r h b
      | Undecided => do x <- evaluate r h a; do y <- evaluate r h b; Some (join_items D x y)
      | Fails => None
      end
  | Eto_int t a =>
      match evaluate r h a with
      | Some (Known z) => Some (Known (wrap t z))
      | Some (Range low high) => Some (wrap_range t low high)
      | Some (Real x) => do z <- dom_truncate D x; if fits t z then Some (Known z) else None
      | _ => None
      end
  | Eto_real t a =>
      match evaluate r h a with
      | Some (Known z) => as_item (dom_of_int D t z)
      | Some (Range low high) => as_item (dom_of_range D t low high)
      | _ => None
      end
  | Eshift pointer unit count =>
      match evaluate r h pointer, evaluate r h count with
      | Some (Pointer b offset), Some (Known n) => Some (Pointer b (offset + unit * n))
      | _, _ => None
      end
  | Edistance unit a b =>
      match evaluate r h a, evaluate r h b with
      | Some (Pointer b1 o1), Some (Pointer b2 o2) =>
          if Pos.eqb b1 b2 && (0 <? unit) && ((o1 - o2) mod unit =? 0)
            && fits I64 ((o1 - o2) / unit)
          then Some (Known ((o1 - o2) / unit)) else None
      | _, _ => None
      end
  | Einput name index =>
      match evaluate r h index with Some (Known i) => as_item (dom_input D name i) | _ => None end
  end.

Fixpoint evaluate_list (r : locals A) (h : heap A) (es : list expr) : option (list (item A)) :=
  match es with
  | [] => Some []
  | e :: rest => do v <- evaluate r h e; do vs <- evaluate_list r h rest; Some (v :: vs)
  end.

Definition evaluate_test (r : locals A) (h : heap A) (test : expr) : answer :=
  match evaluate r h test with Some v => truth_of v | None => Fails end.

Context {V : Type} (arith : arithmetic V) (w : world V) (denotes : A -> V -> Prop).
Hypothesis laws : sound D arith w denotes.
Notation related := (stands_for denotes).

Definition locals_hold (r : locals A) (values : registers V) : Prop :=
  forall x, simulates related (PositiveMap.find x r) (values x).

Lemma compare_items_sound h m r a b u v : heap_holds denotes h m -> related a u -> related b v ->
  answers (compare_items h r a b) (compare_values arith m r u v).
Proof.
  assert (decides : forall result, answers (decided result) result) by now intros [].
  intros holds [| | | |b1 o1| |] [| | | |b2 o2| |]; cbn [compare_items compare_values Z.eqb];
    try easy; try (apply compare_ranges_sound; lia).
  - now apply laws.
  - destruct (Pos.eqb b1 b2); [reflexivity|].
    destruct (heap_inside h b1 o1) eqn:inside1, (heap_inside h b2 o2) eqn:inside2; try exact I.
    rewrite !(heap_inside_sound denotes h) by assumption. apply decides.
Qed.

Lemma item_of_answer_sound a result : answers a result ->
  simulates related (item_of_answer a) (option_map truth result).
Proof.
  destruct a as [| |[]]; [easy | intros [holds ->] | intros -> | intros ->];
    apply simulates_some; constructor. destruct holds; lia.
Qed.

Lemma as_item_sound a v :
  simulates denotes a v -> simulates related (as_item a) (option_map Vreal v).
Proof. intros both. apply (simulates_map _ _ _ _ Real Vreal both). now constructor. Qed.

(** Takes the simulation of one operand, and goes on with each kind of item it may give. *)
Ltac operand simulated :=
  eapply simulates_bind; [exact simulated|]; intros ? ? []; try exact I.

Theorem evaluate_sound r h values m : locals_hold r values -> heap_holds denotes h m ->
  forall e, simulates related (evaluate r h e) (eval arith w values m e).
Proof.
  intros registers_hold holds.
  induction e as [z|t written meant| |b|f|x|t a left|op t a left b right|op t a left b right
    |f t a left|c a left b right|test tested a left b right|t a left|t a left|a left unit b right
    |unit a left b right|name a left]; cbn [evaluate eval].
  - apply simulates_some; constructor.
  - apply as_item_sound, laws.
  - apply simulates_some; constructor.
  - destruct b; try exact I. apply simulates_some; constructor.
  - apply simulates_some; constructor.
  - apply registers_hold.
  - operand left. now apply heap_load_sound.
  - eapply simulates_bind; [exact left|]. intros x u first.
    destruct (evaluate r h b) as [y|]; [|exact I]. destruct right as (v & -> & second).
    exact (item_binary_sound denotes op t _ _ _ _ first second).
  - destruct (evaluate r h a) as [x|]; [|exact I]. destruct left as (u & evaluated & first).
    rewrite evaluated. destruct first; try exact I.
    destruct (match op with Fmul => _ | _ => _ end) eqn:square.
    + destruct op; try discriminate. apply same_expr_sound in square as <-. rewrite evaluated.
      now apply as_item_sound, laws.
    + operand right. now apply as_item_sound, laws.
  - operand left. now apply as_item_sound, laws.
  - eapply simulates_bind; [exact left|]. intros x u first.
    eapply simulates_bind; [exact right|]. intros y v second.
    now apply item_of_answer_sound, compare_items_sound.
  - eapply simulates_bind; [exact tested|]. intros x u truth%truth_of_sound.
    destruct (truth_of x) as [| |[]]; [exact I| | |].
    2, 3: destruct u as [z| | | |]; try discriminate; now destruct (z =? 0).
    destruct truth as [? truth], u as [z| | | |]; try discriminate.
    destruct (evaluate r h a); [|exact I]. destruct (evaluate r h b); [|exact I].
    destruct left as (? & -> & ?), right as (? & -> & ?), (z =? 0);
      apply simulates_some; eapply join_items_sound; eauto.
  - operand left.
    + apply simulates_some; constructor.
    + now apply simulates_some, wrap_range_sound.
    + eapply simulates_bind; [apply laws; eassumption|]. intros z ? <-.
      destruct (fits t z); [apply simulates_some|]; constructor.
  - operand left; now apply as_item_sound, laws.
  - operand left. operand right. apply simulates_some; constructor.
  - operand left. operand right. cbn [Z.eqb].
    destruct (_ && _); [apply simulates_some|]; constructor.
  - operand left. apply (as_item_sound _ (Some _)), laws.
Qed.

Lemma evaluate_list_sound r h values m : locals_hold r values -> heap_holds denotes h m ->
  forall es, simulates (Forall2 related) (evaluate_list r h es) (eval_list arith w values m es).
Proof.
  intros registers_hold holds. induction es as [|e rest others]; [now apply simulates_some|].
  eapply simulates_bind; [now apply evaluate_sound|]. intros a v first.
  eapply simulates_bind; [exact others|]. intros. apply simulates_some. now constructor.
Qed.

Lemma evaluate_test_sound r h s test : locals_hold r (regs s) -> heap_holds denotes h (mem s) ->
  answers (evaluate_test r h test) (eval_test arith w s test).
Proof.
  intros registers_hold holds.
  pose proof (evaluate_sound _ _ _ _ registers_hold holds test) as tested.
  unfold evaluate_test, eval_test. destruct (evaluate r h test); [|exact I].
  destruct tested as (v & -> & both). exact (truth_of_sound denotes _ _ both).
Qed.

End Expressions.
