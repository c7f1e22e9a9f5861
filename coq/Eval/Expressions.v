(** Expressions over a domain, and the proof that they simulate [eval]. Not trusted.

    An expression is compiled to a function, so a loop looks at the tree, and works out its
    constants, only once. *)
From Coq Require Import ZArith QArith Bool List Lia FMapPositive.
From Coq Require Uint63.
From Certgen Require Import C.Syntax C.Integers C.Memory C.Semantics.
From Certgen Require Import Eval.Domain Eval.Items Eval.Blocks Eval.Store Eval.Small Eval.Access.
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
  | Decided holds => Some (narrow (Known (if holds then 1 else 0)))
  | Undecided => Some (Range 0 1)
  | Fails => None
  end.

Definition comparison_operation (r : relation) : heap A -> item A -> item A -> option (item A) :=
  let result order := item_of_answer (Decided (relation_holds r order)) in
  let less := result Lt in let same := result Eq in let more := result Gt in
  fun h a b =>
    match a, b with
    | Small x, Small y => match Uint63.compare x y with Lt => less | Eq => same | Gt => more end
    | _, _ => item_of_answer (compare_items h r (widen a) (widen b))
    end.

Definition as_item (result : option A) : option (item A) := do a <- result; Some (Real a).

Definition join_any (a b : item A) : item A := narrow (join_items D (widen a) (widen b)).

Definition to_integer (t : int_type) (v : item A) : option (item A) :=
  match v with
  | Known z => Some (narrow (Known (wrap t z)))
  | Range low high => Some (wrap_range t low high)
  | Real x => do z <- dom_truncate D x; if fits t z then Some (narrow (Known z)) else None
  | _ => None
  end.

Definition to_real (t : precision) (v : item A) : option (item A) :=
  match v with
  | Known z => as_item (dom_of_int D t z)
  | Range low high => as_item (dom_of_range D t low high)
  | _ => None
  end.

Definition pointer_distance (unit : Z) (a b : item A) : option (item A) :=
  match a, b with
  | Pointer b1 o1, Pointer b2 o2 =>
      if Pos.eqb b1 b2 && (0 <? unit) && ((o1 - o2) mod unit =? 0) && fits I64 ((o1 - o2) / unit)
      then Some (Known ((o1 - o2) / unit)) else None
  | _, _ => None
  end.

Definition computation := locals A -> heap A -> option (item A).

(** A result that needs no register and no memory is the same at every turn of a loop. *)
Definition settled (c : computation) : computation :=
  match c (PositiveMap.empty _) (Regions 1 (PositiveMap.empty _)) with
  | Some _ as result => fun _ _ => result
  | None => c
  end.

Fixpoint compile (e : expr) : computation :=
  match e with
  | Eint z => settled (fun _ _ => Some (narrow (Known z)))
  | Ereal t written meant => settled (fun _ _ => as_item (dom_literal D t written meant))
  | Enull => fun _ _ => Some Null
  | Eglobal b =>
      settled (fun _ _ => match b with Zpos b => Some (narrow (Pointer b 0)) | _ => None end)
  | Efunction f => fun _ _ => Some (FunctionPointer f)
  | Evar x => fun r _ => PositiveMap.find x r
  | Eload t address =>
      let address := compile address in let load := load_item t in
      fun r h => do pointer <- address r h; load h pointer
  | Eint_op op t a b =>
      let a := compile a in let b := compile b in let operation := integer_operation op t in
      settled (fun r h => do x <- a r h; do y <- b r h; operation x y)
  | Ereal_op op t a b =>
      let is_square := match op with Fmul => same_expr a b | _ => false end in
      let a := compile a in let b := compile b in let operation := dom_binary D op t in
      settled (fun r h =>
        match a r h with
        | Some (Real x) =>
            if is_square then as_item (dom_square D t x)
            else match b r h with
                 | Some (Real y) => do z <- operation x y; Some (Real z)
                 | _ => None
                 end
        | _ => None
        end)
  | Ereal_fn f t a =>
      let a := compile a in let operation := dom_unary D f t in
      settled (fun r h => match a r h with Some (Real x) => as_item (operation x) | _ => None end)
  | Ecompare c a b =>
      let a := compile a in let b := compile b in let operation := comparison_operation c in
      fun r h => do x <- a r h; do y <- b r h; operation h x y
  | Econd test a b =>
      let test := compile test in let a := compile a in let b := compile b in
      fun r h =>
        do v <- test r h;
        match truth_of v with
        | Decided true => a r h
        | Decided false => b r h
        | Undecided => do x <- a r h; do y <- b r h; Some (join_any x y)
        | Fails => None
        end
  | Eto_int t a =>
      let a := compile a in let wide := is_wide t in
      settled (fun r h =>
        do v <- a r h;
        match v, wide with Small _, true => Some v | _, _ => to_integer t (widen v) end)
  | Eto_real t a => let a := compile a in settled (fun r h => do v <- a r h; to_real t (widen v))
  | Eshift pointer unit count =>
      let pointer := compile pointer in let count := compile count in
      let operation := pointer_operation unit in
      fun r h => do x <- pointer r h; do y <- count r h; operation x y
  | Edistance unit a b =>
      let a := compile a in let b := compile b in
      fun r h => do x <- a r h; do y <- b r h; on_narrow_items (pointer_distance unit) x y
  | Einput name index =>
      let index := compile index in
      fun r h =>
        do v <- index r h;
        match widen v with Known i => as_item (dom_input D name i) | _ => None end
  end.

(** For statements that are seldom run. The result is never [Small] or [Near]. *)
Definition evaluate (r : locals A) (h : heap A) (e : expr) : option (item A) :=
  do v <- compile e r h; Some (widen v).

Fixpoint compile_list (es : list expr) : locals A -> heap A -> option (list (item A)) :=
  match es with
  | [] => fun _ _ => Some []
  | e :: rest =>
      let first := compile e in let others := compile_list rest in
      fun r h => do v <- first r h; do vs <- others r h; Some (v :: vs)
  end.

Definition compile_test (test : expr) : locals A -> heap A -> answer :=
  let test := compile test in
  fun r h => match test r h with Some v => truth_of v | None => Fails end.

Context {V : Type} (arith : arithmetic V) (w : world V) (denotes : A -> V -> Prop).
Hypothesis laws : sound D arith w denotes.
Notation related := (stands_for denotes).

Definition locals_hold (r : locals A) (values : registers V) : Prop :=
  forall x, simulates related (PositiveMap.find x r) (values x).

Lemma no_locals_hold values : locals_hold (PositiveMap.empty _) values.
Proof. intros x. now rewrite PositiveMap.gempty. Qed.

Lemma compare_items_sound h m r a b u v : regions_hold denotes h m -> related a u -> related b v ->
  answers (compare_items h r a b) (compare_values arith m r u v).
Proof.
  assert (decides : forall result, answers (decided result) result) by now intros [].
  intros holds [| | | |b1 o1| | | |] [| | | |b2 o2| | | |];
    cbn [compare_items compare_values Z.eqb];
    try easy; try (apply compare_ranges_sound; lia).
  - now apply laws.
  - destruct (Pos.eqb b1 b2); [reflexivity|].
    destruct (heap_inside h b1 o1) eqn:inside1, (heap_inside h b2 o2) eqn:inside2; try exact I.
    rewrite !(heap_inside_sound denotes h) by assumption. apply decides.
Qed.

Lemma known_sound z : simulates related (Some (narrow (Known z))) (Some (Vint z)).
Proof. apply simulates_some, narrow_sound. constructor. Qed.

Lemma item_of_answer_sound a result : answers a result ->
  simulates related (item_of_answer a) (option_map truth result).
Proof.
  destruct a as [| |holds]; [easy | intros [holds ->] | intros ->; apply known_sound].
  apply simulates_some. constructor. destruct holds; lia.
Qed.

Lemma comparison_operation_sound h m r a b u v :
  regions_hold denotes h m -> related a u -> related b v ->
  simulates related (comparison_operation r h a b)
    (option_map truth (compare_values arith m r u v)).
Proof.
  intros holds first second.
  pose proof (item_of_answer_sound _ _
                (compare_items_sound h m r _ _ _ _ holds (widen_sound _ _ _ first)
                   (widen_sound _ _ _ second)))
    as general.
  destruct first; try exact general. destruct second; try exact general.
  unfold comparison_operation. rewrite Uint63.compare_spec. cbn [compare_values].
  destruct (_ ?= _); apply known_sound.
Qed.

Lemma as_item_sound a v :
  simulates denotes a v -> simulates related (as_item a) (option_map Vreal v).
Proof. intros both. apply (simulates_map _ _ _ _ Real Vreal both). now constructor. Qed.

Lemma join_any_sound a b v : related a v \/ related b v -> related (join_any a b) v.
Proof.
  intros either. apply narrow_sound, (join_items_sound _ _ _ _ _ _ _ laws).
  destruct either; auto using widen_sound.
Qed.

Lemma to_integer_sound t a v : related a v ->
  simulates related (to_integer t a)
    match v with
    | Vint z => Some (Vint (wrap t z))
    | Vreal x => do z <- real_truncate arith x; if fits t z then Some (Vint z) else None
    | _ => None
    end.
Proof.
  intros []; try exact I.
  - apply known_sound.
  - now apply simulates_some, wrap_range_sound.
  - eapply simulates_bind; [apply laws; eassumption|]. intros z ? <-.
    destruct (fits t z); [apply known_sound|exact I].
Qed.

Definition computes (c : computation) (e : expr) : Prop :=
  forall r h values m,
    locals_hold r values -> regions_hold denotes h m ->
    simulates related (c r h) (eval arith w values m e).

Lemma settled_sound c e : computes c e -> computes (settled c) e.
Proof.
  intros computed. unfold settled. destruct (c _ _) eqn:constant; [|assumption].
  intros r h values m _ _. rewrite <- constant. apply computed; [apply no_locals_hold|].
  intros b. unfold find_region. cbn [regions]. now rewrite PositiveMap.gempty.
Qed.

(** Takes the simulation of one operand. *)
Tactic Notation "operand" constr(simulated) ident(both) :=
  eapply simulates_bind; [now apply simulated|]; intros ? ? both.

Theorem compile_sound e : computes (compile e) e.
Proof.
  induction e
    as [z|t written meant| |b|f|x|t a left|op t a left b right|op t a left b right
       |f t a left|c a left b right|test tested a left b right|t a left|t a left|a left unit b right
       |unit a left b right|name a left];
    cbn [compile]; try apply settled_sound; intros r h values m registers_hold holds; cbn [eval].
  - apply known_sound.
  - apply as_item_sound, laws.
  - apply simulates_some; constructor.
  - destruct b; try exact I. apply simulates_some, narrow_sound; constructor.
  - apply simulates_some; constructor.
  - apply registers_hold.
  - operand left first. now apply load_item_sound.
  - operand left first. specialize (right r h values m registers_hold holds).
    destruct (compile b r h); [|exact I]. destruct right as (v & -> & second).
    exact (integer_operation_sound denotes op t _ _ _ _ first second).
  - specialize (left r h values m registers_hold holds).
    destruct (compile a r h) as [x|]; [|exact I]. destruct left as (u & evaluated & first).
    rewrite evaluated. destruct first; try exact I.
    destruct (match op with Fmul => _ | _ => _ end) eqn:square.
    + destruct op; try discriminate. apply same_expr_sound in square as <-. rewrite evaluated.
      now apply as_item_sound, laws.
    + operand right second. destruct second; try exact I. now apply as_item_sound, laws.
  - operand left first. destruct first; try exact I. now apply as_item_sound, laws.
  - operand left first. operand right second. now apply comparison_operation_sound.
  - specialize (left r h values m registers_hold holds).
    specialize (right r h values m registers_hold holds).
    eapply simulates_bind; [now apply tested|]. intros x u truth%truth_of_sound.
    destruct (truth_of x) as [| |[]]; [exact I| | |].
    2, 3: destruct u as [z| | | |]; try discriminate; now destruct (z =? 0).
    destruct truth as [? truth], u as [z| | | |]; try discriminate.
    destruct (compile a r h); [|exact I]. destruct (compile b r h); [|exact I].
    destruct left as (? & -> & ?), right as (? & -> & ?), (z =? 0);
      apply simulates_some, join_any_sound; auto.
  - operand left first. pose proof (to_integer_sound t _ _ (widen_sound _ _ _ first)) as general.
    destruct first as [| | | | | | |n small|]; try exact general.
    destruct (is_wide t) eqn:wide; [|exact general]. unfold wrap.
    rewrite (small_fits t _ wide (conj (proj1 (Uint63.to_Z_bounded n)) small)).
    apply simulates_some. now constructor.
  - operand left first.
    destruct (widen_sound _ _ _ first); try exact I; now apply as_item_sound, laws.
  - operand left first. specialize (right r h values m registers_hold holds).
    destruct (compile b r h); [|exact I]. destruct right as (v & -> & second).
    exact (pointer_operation_sound denotes unit _ _ _ _ first second).
  - operand left first. specialize (right r h values m registers_hold holds).
    destruct (compile b r h); [|exact I]. destruct right as (v & -> & second).
    unfold on_narrow_items. destruct (widen_sound _ _ _ first); try exact I.
    destruct (widen_sound _ _ _ second); try exact I. cbn [pointer_distance Z.eqb].
    destruct (_ && _); [apply known_sound|exact I].
  - operand left first. destruct (widen_sound _ _ _ first); try exact I.
    apply (as_item_sound _ (Some _)), laws.
Qed.

Section Evaluation.
Context (r : locals A) (h : heap A) (values : registers V) (m : memory V).
Context (registers_hold : locals_hold r values) (holds : regions_hold denotes h m).

Lemma evaluate_sound e : simulates related (evaluate r h e) (eval arith w values m e).
Proof.
  pose proof (compile_sound e _ _ _ _ registers_hold holds) as compiled. unfold evaluate.
  destruct (compile e r h); [|exact I]. destruct compiled as (v & -> & both).
  now apply simulates_some, widen_sound.
Qed.

Lemma compile_list_sound es :
  simulates (Forall2 related) (compile_list es r h) (eval_list arith w values m es).
Proof.
  induction es as [|e rest others]; [now apply simulates_some|].
  eapply simulates_bind; [now apply compile_sound|]. intros a v first.
  eapply simulates_bind; [exact others|]. intros. apply simulates_some. now constructor.
Qed.

End Evaluation.

Lemma compile_test_sound r h s test : locals_hold r (regs s) -> regions_hold denotes h (mem s) ->
  answers (compile_test test r h) (eval_test arith w s test).
Proof.
  intros registers_hold holds.
  pose proof (compile_sound test _ _ _ _ registers_hold holds) as tested.
  unfold compile_test, eval_test. destruct (compile test r h); [|exact I].
  destruct tested as (v & -> & both). exact (truth_of_sound denotes _ _ both).
Qed.

End Expressions.
