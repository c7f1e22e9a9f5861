(** What the evaluator computes with in place of floating-point values, and what it means for
    that to be sound for an arithmetic. Not trusted.

    An operation may always give up, with [None] or [Fails]. When it answers, it promises that
    the concrete operation has a result too. *)
From Coq Require Import ZArith QArith List.
From Certgen Require Import C.Syntax C.Semantics.

(** [Undecided]: the comparison has a result, and the domain cannot tell which. *)
Inductive answer := Fails | Undecided | Decided (holds : bool).

Record domain (A : Type) := {
  dom_zero : A;
  dom_any : A;                                       (** stands for every value *)
  dom_join : A -> A -> A;                            (** stands for all that either does *)
  dom_literal : precision -> Q -> constant -> option A;
  dom_of_int : precision -> Z -> option A;
  dom_of_range : precision -> Z -> Z -> option A;    (** of any integer between two bounds *)
  dom_truncate : A -> option Z;
  dom_unary : real_fn -> precision -> A -> option A;
  dom_binary : real_op -> precision -> A -> A -> option A;
  dom_square : precision -> A -> option A;           (** an expression times itself *)
  dom_compare : relation -> A -> A -> answer;
  dom_input : ident -> Z -> option A;
  dom_callback : ident -> list A -> option A }.
Arguments dom_zero {A}. Arguments dom_any {A}. Arguments dom_join {A}. Arguments dom_literal {A}.
Arguments dom_of_int {A}. Arguments dom_of_range {A}. Arguments dom_truncate {A}.
Arguments dom_unary {A}. Arguments dom_binary {A}. Arguments dom_square {A}.
Arguments dom_compare {A}. Arguments dom_input {A}. Arguments dom_callback {A}.

(** If the abstract side has a result, so has the concrete side, and the two are related. *)
Definition simulates {A V : Type} (related : A -> V -> Prop) (a : option A) (v : option V) : Prop :=
  match a with
  | Some x => exists y, v = Some y /\ related x y
  | None => True
  end.

Definition answers (a : answer) (result : option bool) : Prop :=
  match a with
  | Fails => True
  | Undecided => exists holds, result = Some holds
  | Decided holds => result = Some holds
  end.

Record sound {A V : Type} (D : domain A) (arith : arithmetic V) (w : world V)
    (denotes : A -> V -> Prop) : Prop := {
  zero_sound : denotes (dom_zero D) (real_zero arith);
  any_sound : forall x, denotes (dom_any D) x;
  join_sound : forall a b x, denotes a x \/ denotes b x -> denotes (dom_join D a b) x;
  literal_sound : forall p written meant,
    simulates denotes (dom_literal D p written meant) (real_literal arith p written meant);
  of_int_sound : forall p z, simulates denotes (dom_of_int D p z) (real_of_int arith p z);
  of_range_sound : forall p low high z, (low <= z <= high)%Z ->
    simulates denotes (dom_of_range D p low high) (real_of_int arith p z);
  truncate_sound : forall a x, denotes a x ->
    simulates eq (dom_truncate D a) (real_truncate arith x);
  unary_sound : forall f p a x, denotes a x ->
    simulates denotes (dom_unary D f p a) (real_unary arith f p x);
  binary_sound : forall op p a b x y, denotes a x -> denotes b y ->
    simulates denotes (dom_binary D op p a b) (real_binary arith op p x y);
  square_sound : forall p a x, denotes a x ->
    simulates denotes (dom_square D p a) (real_binary arith Fmul p x x);
  compare_sound : forall r a b x y, denotes a x -> denotes b y ->
    answers (dom_compare D r a b) (real_compare arith r x y);
  input_sound : forall name i, simulates denotes (dom_input D name i) (Some (input w name i));
  callback_sound : forall f arguments xs, Forall2 denotes arguments xs ->
    simulates denotes (dom_callback D f arguments) (callback w f xs) }.

Section Simulates.
Context {A V : Type} (related : A -> V -> Prop).

Lemma simulates_some a v : related a v -> simulates related (Some a) (Some v).
Proof. intros both. exists v. auto. Qed.

Lemma simulates_bind {B W : Type} (results : B -> W -> Prop) a v f g :
  simulates related a v -> (forall x y, related x y -> simulates results (f x) (g y)) ->
  simulates results (do x <- a; f x) (do y <- v; g y).
Proof.
  destruct a as [x|]; [|constructor]. intros (y & -> & both) rest. exact (rest x y both).
Qed.

Lemma simulates_map {B W : Type} (results : B -> W -> Prop) a v f g :
  simulates related a v -> (forall x y, related x y -> results (f x) (g y)) ->
  simulates results (option_map f a) (option_map g v).
Proof.
  destruct a as [x|]; [|constructor]. intros (y & -> & both) rest. exists (g y). auto.
Qed.

End Simulates.
