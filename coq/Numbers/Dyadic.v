(** Division, divisibility and lowest terms, with short cuts for powers of two. Not trusted.

    The standard functions take a step of long division for each bit, and FFTs mostly divide by
    powers of two. *)
From Coq Require Import ZArith QArith Lia.
Local Open Scope Z_scope.

Fixpoint cancel_twos (a b : positive) : positive * positive :=
  match a, b with xO a, xO b => cancel_twos a b | _, _ => (a, b) end.

Lemma cancel_twos_sound a : forall b,
  Zpos (fst (cancel_twos a b)) * Zpos b = Zpos a * Zpos (snd (cancel_twos a b)).
Proof.
  induction a as [|a IH|]; intros [|b|]; try reflexivity. specialize (IH b). simpl cancel_twos. lia.
Qed.

Definition lowest_positive (sign : positive -> Z) (a b : positive) : Q :=
  match cancel_twos a b with
  | (xH as n, d) | (n, xH as d) => sign n # d
  | (n, d) => Qred (sign n # d)
  end.

Definition reduce (q : Q) : Q :=
  match Qnum q with
  | Z0 => 0%Q
  | Zpos a => lowest_positive Zpos a (Qden q)
  | Zneg a => lowest_positive Zneg a (Qden q)
  end.

Lemma reduce_correct q : (reduce q == q)%Q.
Proof.
  destruct q as [[|a|a] b]; [reflexivity|..]; unfold reduce, lowest_positive; cbn [Qnum Qden];
    generalize (cancel_twos_sound a b); destruct (cancel_twos a b) as [[] []];
    rewrite ?Qred_correct; unfold Qeq; cbn [fst snd Qnum Qden]; lia.
Qed.

(** [a / b], if that is a whole number. *)
Definition exact_div (a : Z) (b : positive) : option Z :=
  match reduce (a # b) with Qmake q xH => Some q | _ => None end.

Lemma exact_div_sound a b q : exact_div a b = Some q -> a = q * Zpos b.
Proof.
  unfold exact_div. generalize (reduce_correct (a # b)). destruct (reduce _) as [n []]; try easy.
  unfold Qeq. cbn [Qnum Qden]. intros same [= <-]. lia.
Qed.

Fixpoint divides_positive (d a : positive) : bool :=
  match d, a with
  | xH, _ => true
  | xO d, xO a => divides_positive d a
  | xO _, _ => false
  | _, _ => Zpos a mod Zpos d =? 0
  end.

Definition divides (d a : Z) : bool :=
  match d, a with
  | Zpos d, (Zpos a | Zneg a) => divides_positive d a
  | _, _ => a =? 0
  end.

Lemma divides_spec d a : 0 < d -> divides d a = true <-> (d | a).
Proof.
  assert (positive : forall d a, divides_positive d a = true <-> (Zpos d | Zpos a)).
  { clear. induction d as [d _|d IH|]; intros a.
    - cbn [divides_positive]. rewrite Z.eqb_eq. now apply Z.mod_divide.
    - destruct a as [a|a|]; cbn [divides_positive]; rewrite ?IH; split; try easy;
        intros [q multiple]; try lia; exists q; lia.
    - split; [intros _; apply Z.divide_1_l|reflexivity]. }
  destruct d as [|d|]; try easy. intros _. destruct a as [|a|a]; cbn [divides].
  - split; [intros _; apply Z.divide_0_r|reflexivity].
  - apply positive.
  - rewrite positive. symmetry. apply (Z.divide_opp_r _ (Zpos a)).
Qed.
