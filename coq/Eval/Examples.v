(** The evaluator at work: what it proves, and undefined behaviour that it rejects. Not trusted. *)
From Coq Require Import ZArith QArith Reals List Lia.
From Certgen Require Import C.Syntax C.Memory C.Semantics C.Exact Spec.Call.
From Certgen Require Import Eval.Items Eval.Run Eval.Rational.
Import ListNotations.
Local Open Scope Z_scope.

Definition main (parameters : list ident) (statements : list stmt) : program :=
  [(1%positive, {| parameters := parameters; body := sequence statements |})].

(** Register 1 holds an arbitrary real. *)
Definition defined (statements : list stmt) : bool :=
  check_call rational
    (prepare rational (Outline (main [1%positive] statements) Sskip 1%positive [Real tt] []))
    Exit (fun _ => true).

Definition real (z : Z) : expr := Eto_real Double (Eint z).
Definition byte (offset : Z) : expr := Eshift (Evar 2%positive) 1 (Eint offset).
Definition allocate : stmt := Smalloc 2%positive (Eint 16).
Definition clear : stmt := Szero (byte 0) (Eint 16).
Definition read (t : scalar) (offset : Z) : stmt := Sdiscard [Eload t (byte offset)].
Definition release : stmt := Sfree (byte 0).
Definition double : scalar := Treal Double.

Example memory_in_order :
  forallb defined
    [[allocate; clear; read double 8; release];
     [allocate; clear; Sstore (Tint I32) (byte 0) (Eint 7); read (Tint I32) 4];
     [allocate; Sstore (Tint I32) (byte 4) (Eint 7); Scopy false (byte 8) (byte 4) (Eint 4);
      read (Tint I32) 8]]
  = true.
Proof. now vm_compute. Qed.

Example memory_misused :
  existsb defined
    [[allocate; read double 0]; [allocate; clear; read double 16];
     [allocate; clear; read double (-8)]; [allocate; clear; read double 4];
     [allocate; clear; release; read double 0]; [allocate; release; release];
     [allocate; Sfreeze (byte 0); clear];
     [allocate; clear; Sstore (Tint I32) (byte 4) (Eint 7); read double 0];
     [allocate; Scopy false (byte 0) (byte 4) (Eint 8)];
     [Slocal 2%positive (Eint 16) clear; read double 0]]
  = false.
Proof. now vm_compute. Qed.

Example arithmetic_undefined :
  existsb (fun e => defined [Schoose 2%positive 0 9; Sdiscard [e]])
    [Eint_op Iadd I32 (Eint 2147483647) (Eint 1);
     Eint_op Iadd I32 (Eint 2147483640) (Evar 2%positive);
     Eint_op Irem I32 (Eint 1) (Evar 2%positive); Eint_op Ishl I32 (Eint 1) (Eint 32);
     Ereal_op Fdiv Double (real 1) (real 0); Ereal_op Fdiv Double (real 1) (Evar 1%positive);
     Evar 3%positive]
  = false.
Proof. now vm_compute. Qed.

Definition if_negative (yes : stmt) : stmt :=
  Sif (Ecompare Clt (Evar 1%positive) (real 0)) yes Sskip.

Example both_branches_run :
  map defined
    [[allocate; if_negative (Sseq release (Sreturn [])); release];
     [allocate; if_negative release; release];
     [if_negative (Sset 2%positive (Eint 1)); Sdiscard [Evar 2%positive]]; [if_negative Sabort]]
  = [true; false; false; false].
Proof. now vm_compute. Qed.

(** [return x < 0 ? n - 1 : count % 1 + 2] for any [x], [count] and array. *)
Example from_a_statement (w : world R) (j : junk R) (x : R) (count : Z) (cells : Z -> R) :
  let n := 3 in
  let objects := [real_array Declared Double n cells] in
  0 <= count <= 255 ->
  ensures exact w j
    (Call
       (main [1; 2; 3; 4]%positive
          [Sreturn
             [Econd (Ecompare Clt (Eload double (Evar 4%positive)) (Evar 1%positive))
                (Eint_op Isub I32 (Evar 2%positive) (Eint 1))
                (Eint_op Iadd I32 (Eint_op Irem I32 (Evar 3%positive) (Eint 1)) (Eint 2))]])
       Sskip 1%positive [Vreal x; Vint n; Vint count; Vpointer 1 0] objects)
    Exit (fun exit => int_in exit 1%positive = 2).
Proof.
  intros n objects small.
  lazymatch goal with |- ensures _ _ _ ?c _ _ =>
    let o := outline_of c in
    apply (check_call_sound _ _ _ _ (rational_sound w) j (prepare rational o) c Exit
             (fun final => match held_int final 1%positive with Some 2 => true | _ => false end))
  end.
  - apply (prepare_sound _ _ _ _ _ _ (rational_sound w)). describe.
  - intros final exit shown two. apply (held_int_sound _ _ _ _ _ shown).
    now destruct (held_int final 1%positive) as [[|[|[]|]|]|].
  - now vm_compute.
Qed.
