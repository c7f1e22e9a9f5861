(** What it means to run a syntax tree: a big-step semantics, parametric in the arithmetic.
    Trusted.

    There is no rule for undefined behaviour, for [Sabort] or for a run that never ends. So
    [exec ... s outcome s'] says that the statement ends and does nothing undefined. The
    relation is deterministic: all choices are made by the [world]. *)
From Coq Require Import ZArith QArith List Bool.
From Certgen Require Import C.Syntax C.Integers C.Memory.
Import ListNotations.
Local Open Scope Z_scope.

(** Floating-point arithmetic on values of type [V]. [None] means that there is no result. *)
Record arithmetic (V : Type) := {
  real_zero : V;
  real_literal : precision -> Q -> constant -> option V;
  real_of_int : precision -> Z -> option V;
  real_truncate : V -> option Z;
  real_unary : real_fn -> precision -> V -> option V;
  real_binary : real_op -> precision -> V -> V -> option V;
  real_compare : relation -> V -> V -> option bool }.
Arguments real_zero {V}. Arguments real_literal {V}. Arguments real_of_int {V}.
Arguments real_truncate {V}. Arguments real_unary {V}. Arguments real_binary {V}.
Arguments real_compare {V}.

(** All that a run takes from outside the program. *)
Record world (V : Type) := {
  callback : ident -> list V -> option V;  (** the pure functions that a contract declares *)
  input : ident -> Z -> V;                 (** the values of [Einput] *)
  choice : nat -> Z }.                     (** decides each [Schoose] in turn *)
Arguments callback {V}. Arguments input {V}. Arguments choice {V}.

Definition registers (V : Type) := ident -> option (value V).

Record state (V : Type) := {
  regs : registers V;
  mem : memory V;
  observed : list (ident * (registers V * memory V));  (** by [Sobserve], latest first *)
  choices_made : nat }.
Arguments regs {V}. Arguments mem {V}. Arguments observed {V}. Arguments choices_made {V}.

Inductive outcome (V : Type) :=
| Normal | Break | Continue | Goto (label : ident) | Return (results : list (value V)).
Arguments Normal {V}. Arguments Break {V}. Arguments Continue {V}.
Arguments Goto {V}. Arguments Return {V}.

Notation "'do' x <- a ; b" := (match a with Some x => b | None => None end)
  (at level 200, x pattern, a at level 100, b at level 200).

Section Semantics.
Context {V : Type} (A : arithmetic V) (w : world V) (p : program).

(** * Expressions *)

Definition truth (b : bool) : value V := Vint (if b then 1 else 0).

(** Compares things that have no order. *)
Definition equality (r : relation) (same : bool) : option bool :=
  match r with Ceq => Some same | Cne => Some (negb same) | _ => None end.

(** A pointer past the end of one block may or may not equal the start of another. *)
Definition compare_values (m : memory V) (r : relation) (a b : value V) : option bool :=
  match a, b with
  | Vint x, Vint y => Some (relation_holds r (x ?= y))
  | Vreal x, Vreal y => real_compare A r x y
  | Vpointer b1 o1, Vpointer b2 o2 =>
      if b1 =? b2 then Some (relation_holds r (o1 ?= o2))
      else if points_inside m b1 o1 && points_inside m b2 o2 then equality r false
      else None
  | Vfunction f, Vfunction g => equality r (Pos.eqb f g)
  | Vnull, Vnull => equality r true
  | Vnull, (Vpointer _ _ | Vfunction _) | (Vpointer _ _ | Vfunction _), Vnull => equality r false
  | _, _ => None
  end.

Fixpoint eval (r : registers V) (m : memory V) (e : expr) : option (value V) :=
  match e with
  | Eint z => Some (Vint z)
  | Ereal t written meant => option_map Vreal (real_literal A t written meant)
  | Enull => Some Vnull
  | Eglobal b => Some (Vpointer b 0)
  | Efunction f => Some (Vfunction f)
  | Evar x => r x
  | Eload t address =>
      match eval r m address with Some (Vpointer b offset) => load m t b offset | _ => None end
  | Eint_op op t a b =>
      match eval r m a, eval r m b with
      | Some (Vint x), Some (Vint y) => option_map Vint (int_binary op t x y)
      | _, _ => None
      end
  | Ereal_op op t a b =>
      match eval r m a, eval r m b with
      | Some (Vreal x), Some (Vreal y) => option_map Vreal (real_binary A op t x y)
      | _, _ => None
      end
  | Ereal_fn f t a =>
      match eval r m a with
      | Some (Vreal x) => option_map Vreal (real_unary A f t x)
      | _ => None
      end
  | Ecompare c a b =>
      do x <- eval r m a; do y <- eval r m b; option_map truth (compare_values m c x y)
  | Econd test a b =>
      match eval r m test with
      | Some (Vint z) => if z =? 0 then eval r m b else eval r m a
      | _ => None
      end
  | Eto_int t a =>
      match eval r m a with
      | Some (Vint z) => Some (Vint (wrap t z))
      | Some (Vreal x) => do z <- real_truncate A x; if fits t z then Some (Vint z) else None
      | _ => None
      end
  | Eto_real t a =>
      match eval r m a with Some (Vint z) => option_map Vreal (real_of_int A t z) | _ => None end
  | Eshift pointer unit count =>
      match eval r m pointer, eval r m count with
      | Some (Vpointer b offset), Some (Vint n) => Some (Vpointer b (offset + unit * n))
      | _, _ => None
      end
  | Edistance unit a b =>
      match eval r m a, eval r m b with
      | Some (Vpointer b1 o1), Some (Vpointer b2 o2) =>
          if (b1 =? b2) && (0 <? unit) && ((o1 - o2) mod unit =? 0) && fits I64 ((o1 - o2) / unit)
          then Some (Vint ((o1 - o2) / unit)) else None
      | _, _ => None
      end
  | Einput name index =>
      match eval r m index with Some (Vint i) => Some (Vreal (input w name i)) | _ => None end
  end.

Fixpoint eval_list (r : registers V) (m : memory V) (es : list expr) : option (list (value V)) :=
  match es with
  | [] => Some []
  | e :: rest => do v <- eval r m e; do vs <- eval_list r m rest; Some (v :: vs)
  end.

Definition eval_test (s : state V) (test : expr) : option bool :=
  match eval (regs s) (mem s) test with Some (Vint z) => Some (negb (z =? 0)) | _ => None end.

(** * Statements that hold no other statement *)

Definition no_registers : registers V := fun _ => None.

Definition set_register (r : registers V) (x : ident) (v : option (value V)) : registers V :=
  fun y => if Pos.eqb y x then v else r y.

Fixpoint bind (xs : list ident) (vs : list (value V)) (r : registers V) : option (registers V) :=
  match xs, vs with
  | [], [] => Some r
  | x :: xs, v :: vs => bind xs vs (set_register r x (Some v))
  | _, _ => None
  end.

Definition with_regs (s : state V) (r : registers V) : state V :=
  {| regs := r; mem := mem s; observed := observed s; choices_made := choices_made s |}.

Definition with_mem (s : state V) (m : memory V) : state V :=
  {| regs := regs s; mem := m; observed := observed s; choices_made := choices_made s |}.

Definition assign (s : state V) (x : ident) (v : value V) : state V :=
  with_regs s (set_register (regs s) x (Some v)).

Definition new_object (s : state V) (k : storage) (x : ident) (bytes : expr) : option (state V) :=
  match eval (regs s) (mem s) bytes with
  | Some (Vint n) =>
      if 0 <=? n
      then Some (assign (with_mem s (allocate (mem s) k n)) x (Vpointer (next_block (mem s)) 0))
      else None
  | _ => None
  end.

Definition overlap (b1 o1 b2 o2 bytes : Z) : bool :=
  (b1 =? b2) && (o1 <? o2 + bytes) && (o2 <? o1 + bytes).

Definition effect (c : stmt) (s : state V) : option (state V) :=
  let value_of := eval (regs s) (mem s) in
  match c with
  | Sskip => Some s
  | Sset x e => option_map (assign s x) (value_of e)
  | Sunset x => Some (with_regs s (set_register (regs s) x None))
  | Sstore t address e =>
      match value_of address, value_of e with
      | Some (Vpointer b offset), Some v => option_map (with_mem s) (store (mem s) t b offset v)
      | _, _ => None
      end
  | Smalloc x bytes => new_object s Heap x bytes
  | Sfree pointer =>
      match value_of pointer with
      | Some Vnull => Some s
      | Some (Vpointer b 0) => option_map (with_mem s) (free (mem s) b)
      | _ => None
      end
  | Szero address bytes =>
      match value_of address, value_of bytes with
      | Some (Vpointer b offset), Some (Vint n) =>
          option_map (with_mem s) (write (mem s) b offset n (zeros (real_zero A)))
      | _, _ => None
      end
  | Scopy may_overlap target source bytes =>
      match value_of target, value_of source, value_of bytes with
      | Some (Vpointer b1 o1), Some (Vpointer b2 o2), Some (Vint n) =>
          if may_overlap || negb (overlap b1 o1 b2 o2 n)
          then do copied <- read (mem s) b2 o2 n;
               option_map (with_mem s) (write (mem s) b1 o1 n copied)
          else None
      | _, _, _ => None
      end
  | Sfreeze pointer =>
      match value_of pointer with
      | Some (Vpointer b _) => option_map (with_mem s) (freeze (mem s) b)
      | _ => None
      end
  | Sdiscard values => do _ <- eval_list (regs s) (mem s) values; Some s
  | Schoose x low high =>
      Some {| regs := set_register (regs s) x
                        (Some (Vint (Z.max low (Z.min high (choice w (choices_made s))))));
              mem := mem s; observed := observed s; choices_made := S (choices_made s) |}
  | Sobserve label =>
      Some {| regs := regs s; mem := mem s; observed := (label, (regs s, mem s)) :: observed s;
              choices_made := choices_made s |}
  | _ => None
  end.

(** * Control *)

Definition repeats (o : outcome V) : bool :=
  match o with Normal | Continue => true | _ => false end.

Definition after_loop (o : outcome V) : outcome V :=
  match o with Break => Normal | _ => o end.

Definition after_block (label : ident) (o : outcome V) : outcome V :=
  match o with Goto target => if Pos.eqb target label then Normal else o | _ => o end.

Definition results_of (o : outcome V) : option (list (value V)) :=
  match o with Normal => Some [] | Return results => Some results | _ => None end.

(** A call with no targets ignores its results. *)
Definition receive (xs : list ident) (vs : list (value V)) (r : registers V) :=
  match xs with [] => Some r | _ => bind xs vs r end.

Fixpoint reals_of (vs : list (value V)) : option (list V) :=
  match vs with
  | [] => Some []
  | Vreal x :: rest => option_map (cons x) (reals_of rest)
  | _ => None
  end.

Inductive exec : stmt -> state V -> outcome V -> state V -> Prop :=
| exec_effect c s s' : effect c s = Some s' -> exec c s Normal s'
| exec_seq a b s s1 o s2 : exec a s Normal s1 -> exec b s1 o s2 -> exec (Sseq a b) s o s2
| exec_seq_leave a b s o s1 : exec a s o s1 -> o <> Normal -> exec (Sseq a b) s o s1
| exec_if test yes no s holds o s1 :
    eval_test s test = Some holds -> exec (if holds then yes else no) s o s1 ->
    exec (Sif test yes no) s o s1
| exec_loop_end test b step s :
    eval_test s test = Some false -> exec (Sloop test b step) s Normal s
| exec_loop_leave test b step s o s1 :
    eval_test s test = Some true -> exec b s o s1 -> repeats o = false ->
    exec (Sloop test b step) s (after_loop o) s1
| exec_loop_step_break test b step s o s1 s2 :  (** how [do ... while] ends *)
    eval_test s test = Some true -> exec b s o s1 -> repeats o = true -> exec step s1 Break s2 ->
    exec (Sloop test b step) s Normal s2
| exec_loop_again test b step s o s1 s2 o' s3 :
    eval_test s test = Some true -> exec b s o s1 -> repeats o = true -> exec step s1 Normal s2 ->
    exec (Sloop test b step) s2 o' s3 -> exec (Sloop test b step) s o' s3
| exec_break s : exec Sbreak s Break s
| exec_continue s : exec Scontinue s Continue s
| exec_block label b s o s1 : exec b s o s1 -> exec (Sblock label b) s (after_block label o) s1
| exec_goto label s : exec (Sgoto label) s (Goto label) s
| exec_return es s vs : eval_list (regs s) (mem s) es = Some vs -> exec (Sreturn es) s (Return vs) s
| exec_local x bytes scope s s1 o s2 :
    new_object s Declared x bytes = Some s1 -> exec scope s1 o s2 ->
    exec (Slocal x bytes scope) s o (with_mem s2 (set_block (mem s2) (next_block (mem s)) None))
| exec_call targets callee es s f vs definition locals o s1 results r :
    eval (regs s) (mem s) callee = Some (Vfunction f) -> eval_list (regs s) (mem s) es = Some vs ->
    find_function p f = Some definition ->
    bind (parameters definition) vs no_registers = Some locals ->
    exec (body definition) (with_regs s locals) o s1 ->
    results_of o = Some results -> receive targets results (regs s) = Some r ->
    exec (Scall targets callee es) s Normal (with_regs s1 r)
| exec_callback targets callee es s f vs xs y r :
    eval (regs s) (mem s) callee = Some (Vfunction f) -> eval_list (regs s) (mem s) es = Some vs ->
    find_function p f = None -> reals_of vs = Some xs -> callback w f xs = Some y ->
    receive targets [Vreal y] (regs s) = Some r ->
    exec (Scall targets callee es) s Normal (with_regs s r).

End Semantics.
