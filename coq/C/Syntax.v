(** The syntax tree of a C program, with every type and conversion explicit.
    Trusted. The Python twin is [certgen/tree.py].

    Expressions have no effects: assignments and calls are statements. A scalar
    local whose address is never taken is a register; all else is in memory. *)
From Coq Require Import ZArith QArith List.
Import ListNotations.

Definition ident := positive.

Inductive int_type := Boolean | I8 | U8 | I16 | U16 | I32 | U32 | I64 | U64.

(** [float], [double] and [long double]. *)
Inductive precision := Single | Double | Extended.

Inductive scalar := Tint (t : int_type) | Treal (p : precision) | Tpointer.

(** The number that a floating literal stands for in exact execution. *)
Inductive constant :=
| Rational (q : Q)
| PiPower (q : Q) (power : Z)  (** [q * pi^power] *)
| Root (q : Q) (radicand : Q)  (** [q * sqrt radicand] *)
| Cosine (q : Q).              (** [cos (q * pi)] *)

Inductive int_op := Iadd | Isub | Imul | Idiv | Irem | Iand | Ior | Ixor | Ishl | Ishr.

Inductive real_op := Fadd | Fsub | Fmul | Fdiv | Fpow | Fatan2 | Fmin | Fmax | Fhypot | Fmod.

(** [Fconvert] changes the precision. *)
Inductive real_fn :=
| Fneg | Fconvert | Fabs | Fsqrt | Fsin | Fcos | Ftan | Fasin | Facos | Fatan
| Fsinh | Fcosh | Ftanh | Fexp | Flog | Flog2 | Flog10 | Ffloor | Fceil | Fround | Ftrunc.

Inductive relation := Ceq | Cne | Clt | Cle | Cgt | Cge.

Inductive expr :=
| Eint (z : Z)
| Ereal (p : precision) (written : Q) (meant : constant)
| Enull
| Eglobal (block : Z)                        (** the address of a global *)
| Efunction (f : ident)                      (** the address of a function *)
| Evar (x : ident)
| Eload (t : scalar) (address : expr)
| Eint_op (op : int_op) (t : int_type) (a b : expr)
| Ereal_op (op : real_op) (p : precision) (a b : expr)
| Ereal_fn (f : real_fn) (p : precision) (a : expr)
| Ecompare (r : relation) (a b : expr)       (** of two integers, reals or pointers *)
| Econd (test a b : expr)                    (** [test ? a : b], also [&&] and [||] *)
| Eto_int (t : int_type) (a : expr)          (** from an integer or a real *)
| Eto_real (p : precision) (a : expr)        (** from an integer *)
| Eshift (pointer : expr) (unit : Z) (count : expr)  (** [count] units of [unit] bytes on *)
| Edistance (unit : Z) (a b : expr)          (** [a - b], for pointers *)
| Einput (name : ident) (index : expr).      (** an entry of an [input] inside a body *)

Inductive stmt :=
| Sskip
| Sset (x : ident) (e : expr)
| Sunset (x : ident)                         (** a declaration with no initialiser *)
| Sstore (t : scalar) (address e : expr)
| Sseq (first second : stmt)
| Sif (test : expr) (yes no : stmt)
| Sloop (test : expr) (body step : stmt)     (** [for (; test; step) body] *)
| Sbreak
| Scontinue
| Sblock (label : ident) (body : stmt)       (** [body; label:] *)
| Sgoto (label : ident)                      (** leaves the enclosing block of that label *)
| Sreturn (results : list expr)              (** a struct is returned scalar by scalar *)
| Scall (targets : list ident) (callee : expr) (arguments : list expr)
| Slocal (x : ident) (bytes : expr) (scope : stmt)  (** [x] points to a local object *)
| Smalloc (x : ident) (bytes : expr)
| Sfree (pointer : expr)
| Szero (address bytes : expr)               (** [memset] to 0 *)
| Scopy (may_overlap : bool) (target source bytes : expr)  (** [memcpy], [memmove] *)
| Sfreeze (pointer : expr)                   (** a [const] object has been initialised *)
| Sdiscard (values : list expr)              (** evaluated and dropped, as by [printf] *)
| Schoose (x : ident) (low high : Z)         (** any integer in range, as from [rand] *)
| Sobserve (label : ident)                   (** a claim inside a body stands here *)
| Sabort.                                    (** [exit], a failed [assert], unsupported C *)

Record function := { parameters : list ident; body : stmt }.

Definition program := list (ident * function).

Fixpoint sequence (statements : list stmt) : stmt :=
  match statements with
  | [] => Sskip
  | [last] => last
  | first :: rest => Sseq first (sequence rest)
  end.

Fixpoint find_function (p : program) (f : ident) : option function :=
  match p with
  | [] => None
  | (name, definition) :: rest =>
      if Pos.eqb name f then Some definition else find_function rest f
  end.
