(** The steps from which generated proofs about real numbers are built. Each tactic follows a
    hint and does no search. Nothing here is trusted. *)
From Coq Require Import ZArith Reals Lra Lia List.
From Certgen Require Import Loops.Sum Accuracy.Identity.
Local Open Scope R_scope.

(** * Identities *)

(** Rewrites the literal occurrences of an equation's left side, if there are any. *)
Ltac use equation :=
  lazymatch type of equation with
  | ?old = _ =>
      pattern old;
      lazymatch goal with |- ?P _ => refine (eq_ind_r P _ equation) end;
      cbv beta
  end.

Lemma IZR_power a n : IZR (a ^ Zpos n) = IZR a ^ Pos.to_nat n.
Proof. now rewrite pow_IZR, positive_nat_Z. Qed.

Ltac push_IZR :=
  repeat match goal with
  | |- context [IZR (?a + ?b)] => use (plus_IZR a b)
  | |- context [IZR (?a - ?b)] => use (minus_IZR a b)
  | |- context [IZR (?a * ?b)] => use (mult_IZR a b)
  | |- context [IZR (- ?a)] => use (opp_IZR a)
  | |- context [IZR (?a ^ Zpos ?n)] =>
      let exponent := eval compute in (Pos.to_nat n) in
      use (IZR_power a n : IZR (a ^ Zpos n) = IZR a ^ exponent)
  end.

(** A divisor that [identity] asks about is a multiple of one that is known not to vanish. *)
Ltac nonzero :=
  lazymatch goal with
  | |- True => exact I
  | |- _ /\ _ => split; nonzero
  | known : ?d <> 0 |- ?d <> 0 => exact known
  | _ =>
      match goal with
      | known : _ <> 0 |- _ => clear - known; lra
      | _ => clear; lra
      | |- _ * _ <> 0 => apply Rmult_integral_contrapositive_currified; nonzero
      | |- _ ^ _ <> 0 => apply pow_nonzero; nonzero
      | |- ?d <> 0 => progress ring_simplify d; nonzero
      end
  end.

Lemma root_squared n : sqrt (IZR (Zpos n)) * sqrt (IZR (Zpos n)) = IZR (Zpos n).
Proof. now apply sqrt_sqrt, IZR_le. Qed.

Ltac algebra :=
  lazymatch goal with
  | |- True => exact I
  | |- _ /\ _ => split; algebra
  | |- ?a = ?a => reflexivity
  | |- @eq Z _ _ => ring
  | |- @eq bool _ _ => reflexivity
  | |- forall _, _ => intro; algebra
  | |- context [sqrt (IZR (Zpos ?n))] =>
      push_IZR; first [identity | field [(root_squared n)]]; nonzero
  | _ => push_IZR; identity; nonzero
  end.

Lemma same_application {A B} (f g : A -> B) a b : f = g -> a = b -> f a = g b.
Proof. now intros -> ->. Qed.

(** From an equation between two applications of one function to equations of numbers. *)
Ltac same_arguments :=
  lazymatch goal with
  | |- ?a = ?a => reflexivity
  | |- ?f ?a = ?g ?b =>
      apply (same_application f g a b);
      [same_arguments | lazymatch type of a with list _ => same_arguments | _ => idtac end]
  end.

Lemma solved {l r : R} (holds : l = r) factor x e : x - e = factor * (l - r) -> x = e.
Proof. subst. lra. Qed.

Lemma root_scaled a c n : 0 <= c /\ 0 <= n /\ a = c * c * n -> sqrt a = c * sqrt n.
Proof. intros (sign & radicand & ->). rewrite sqrt_mult, sqrt_square; nra. Qed.

Lemma root_rational a c : 0 <= c /\ a = c * c -> sqrt a = c.
Proof. intros [sign ->]. now apply sqrt_square. Qed.

(** * Signs *)

Lemma le_by gap a b : 0 <= gap -> b - a = gap -> a <= b.
Proof. lra. Qed.

Lemma lt_by gap a b : 0 < gap -> b - a = gap -> a < b.
Proof. lra. Qed.

Lemma ne_by gap a b : gap <> 0 -> a - b = gap -> a <> b.
Proof. lra. Qed.

Lemma gap_le a b : a <= b -> 0 <= b - a.
Proof. lra. Qed.

Lemma gap_lt a b : a < b -> 0 < b - a.
Proof. lra. Qed.

Lemma square_positive x : x <> 0 -> 0 < x ^ 2.
Proof. intros nonzero. apply Rsqr_pos_lt in nonzero. unfold Rsqr in nonzero. lra. Qed.

Lemma quotient_nonnegative a b : 0 <= a -> 0 < b -> 0 <= a / b.
Proof. intros ? ?%Rinv_0_lt_compat. unfold Rdiv. nra. Qed.

Lemma quotient_nonzero a b : a <> 0 -> b <> 0 -> a / b <> 0.
Proof. intros ? ?%Rinv_neq_0_compat. now apply Rmult_integral_contrapositive_currified. Qed.

Lemma factor_nonzero {l r : R} (differ : l <> r) cofactor x : l - r = x * cofactor -> x <> 0.
Proof. intros product ->. lra. Qed.

(** The sign of a term that is built from squares and from the gaps in known inequalities. *)
Ltac sign :=
  lazymatch goal with
  | known : ?a <= ?b |- 0 <= ?b - ?a => exact (gap_le a b known)
  | known : ?a < ?b |- 0 <= ?b - ?a => exact (gap_le a b (Rlt_le a b known))
  | known : ?a < ?b |- 0 < ?b - ?a => exact (gap_lt a b known)
  | known : ?x <> 0 |- ?x <> 0 => exact known
  | |- 0 <= IZR ?n => apply (IZR_le 0 n); discriminate
  | |- 0 < IZR ?n => apply (IZR_lt 0 n); reflexivity
  | |- IZR ?n <> 0 => apply (not_0_IZR n); discriminate
  | |- 0 <= _ + _ => apply Rplus_le_le_0_compat; sign
  | |- 0 < _ + _ => apply Rplus_le_lt_0_compat; sign
  | |- 0 <= _ * _ => apply Rmult_le_pos; sign
  | |- 0 < _ * _ => apply Rmult_lt_0_compat; sign
  | |- _ * _ <> 0 => apply Rmult_integral_contrapositive_currified; sign
  | |- 0 <= _ / _ => apply quotient_nonnegative; sign
  | |- 0 < _ / _ => apply Rdiv_lt_0_compat; sign
  | |- _ / _ <> 0 => apply quotient_nonzero; sign
  | |- 0 <= _ ^ 2 => apply pow2_ge_0
  | |- 0 < _ ^ 2 => apply square_positive; sign
  | |- - _ <> 0 => apply Ropp_neq_0_compat; sign
  end.

Lemma below_root a x : 0 <= a /\ a * a < x -> a < sqrt x.
Proof. intros [sign less]. rewrite <- (sqrt_square a sign). apply sqrt_lt_1_alt. nra. Qed.

Lemma above_root b x : 0 <= b /\ 0 <= x < b * b -> sqrt x < b.
Proof. intros [sign less]. rewrite <- (sqrt_square b sign). now apply sqrt_lt_1_alt. Qed.

(** The signs that functions have by definition, and the size of a number's root. *)
Ltac evident :=
  lazymatch goal with
  | |- ?x <= Rabs ?x => exact (Rle_abs x)
  | |- - ?x <= Rabs ?x => rewrite <- (Rabs_Ropp x); exact (Rle_abs (- x))
  | |- 0 <= Rabs ?x => exact (Rabs_pos x)
  | |- 0 <= sqrt ?x => exact (sqrt_pos x)
  | |- 0 < PI => exact PI_RGT_0
  | |- _ < sqrt _ => apply below_root; clear; lra
  | |- sqrt _ < _ => apply above_root; clear; lra
  | |- sqrt _ = _ * sqrt _ => apply root_scaled; clear; lra
  | |- sqrt _ = _ => apply root_rational; clear; lra
  end.

(** Leaves it to show that the two sides differ by [gap]. *)
Ltac differ_by gap :=
  lazymatch goal with
  | |- _ <= _ => apply (le_by gap)
  | |- _ < _ => apply (lt_by gap)
  | |- _ <> _ => apply (ne_by gap)
  end; [sign |].

(** * Linear arithmetic *)

Ltac integers :=
  lazymatch goal with
  | |- IZR _ <= IZR _ => apply IZR_le
  | |- IZR _ < IZR _ => apply IZR_lt
  | |- IZR _ <> IZR _ => intros equal%eq_IZR
  | |- IZR _ = IZR _ => apply (f_equal IZR)
  | _ => idtac
  end;
  Z.to_euclidean_division_equations; lia.

Ltac each_outcome test :=
  lazymatch test with
  | true => idtac
  | false => idtac
  | negb ?a => each_outcome a
  | Z.eqb ?a ?b => destruct (Z.eqb_spec a b)
  | Z.ltb ?a ?b => destruct (Z.ltb_spec a b)
  | Z.leb ?a ?b => destruct (Z.leb_spec a b)
  | Z.gtb ?a ?b => destruct (Z.gtb_spec a b)
  | Z.geb ?a ?b => destruct (Z.geb_spec a b)
  | (if ?decision then true else false) => destruct decision
  | ?connective ?a ?b =>
      lazymatch type of a with bool => each_outcome a; each_outcome b | _ => destruct test end
  end.

(** Which branch an absolute value, a minimum, a maximum or a conditional takes. *)
Ltac branch :=
  lazymatch goal with
  | sign : 0 <= ?x |- Rabs ?x = ?x => exact (Rabs_pos_eq x sign)
  | sign : ?x <= 0 |- Rabs ?x = - ?x => exact (Rabs_left1 x sign)
  | |- Rabs ?x = _ => unfold Rabs at 1; destruct (Rcase_abs x); lra
  | |- Rmin ?a ?b = _ => unfold Rmin at 1; destruct (Rle_dec a b); lra
  | |- Rmax ?a ?b = _ => unfold Rmax at 1; destruct (Rle_dec a b); lra
  | |- (if ?test then _ else _) = _ =>
      each_outcome test; cbv beta iota delta [andb orb implb negb];
      lazymatch goal with |- ?a = ?a => reflexivity | _ => exfalso; first [lra | integers] end
  end.

(** * Error bounds *)

Lemma bound_zero : Rabs 0 <= 0.
Proof. rewrite Rabs_R0. apply Rle_refl. Qed.

Lemma bound_add c {e b rest others} :
  Rabs e <= b -> Rabs rest <= others -> Rabs (c * e + rest) <= Rabs c * b + others.
Proof.
  intros first later. eapply Rle_trans; [apply Rabs_triang |]. rewrite Rabs_mult.
  pose proof (Rabs_pos c). nra.
Qed.

Lemma bound_product {e b e' b'} : Rabs e <= b -> Rabs e' <= b' -> Rabs (e * e') <= b * b'.
Proof. intros first second. rewrite Rabs_mult. now apply Rmult_le_compat; try apply Rabs_pos. Qed.

Lemma bound_same {e b} (holds : Rabs e <= b) error : error = e -> Rabs error <= b.
Proof. now intros ->. Qed.

Ltac chain first second :=
  lazymatch goal with
  | |- _ <= _ => exact (Rle_trans _ _ _ first second)
  | |- _ < _ => exact (Rle_lt_trans _ _ _ first second)
  end.

(** * Sums *)

Lemma sum_last {low high term} shorter :
  (low <= shorter /\ high = shorter + 1)%Z ->
  sum low high term = sum low shorter term + term shorter.
Proof. intros [ordered ->]. now apply sum_next. Qed.

Lemma counting_up {first last : Z} {P : Z -> Prop} :
  P first -> (forall k, (first <= k /\ k < last)%Z -> P k -> P (k + 1)%Z) ->
  forall k, (first <= k /\ k <= last)%Z -> P k.
Proof.
  intros start next k [from_first to_last]. revert to_last. pattern k.
  apply (Zlt_lower_bound_ind _ first); [clear k from_first | assumption].
  intros k earlier from_first to_last. destruct (Z.eq_dec k first) as [-> | later]; [assumption |].
  replace k with (k - 1 + 1)%Z by ring. apply next; [| apply earlier]; lia.
Qed.

Ltac induct start next :=
  lazymatch goal with
  | |- forall k, _ -> @?P k => exact (@counting_up _ _ P start next)
  end.

Lemma sum_first {low high term} second :
  (low < high /\ second = low + 1)%Z -> sum low high term = term low + sum second high term.
Proof.
  intros [ordered ->].
  apply (@counting_up (low + 1) high (fun k => sum low k term = term low + sum (low + 1) k term));
    [| | lia].
  - rewrite sum_next, !sum_empty by lia. ring.
  - intros k within shorter. rewrite !sum_next, shorter by lia. ring.
Qed.

Lemma sum_limits {low high low' high' term} :
  (low = low' /\ high = high')%Z -> sum low high term = sum low' high' term.
Proof. now intros [<- <-]. Qed.

(** The points of an uneven grid lie between its ends. *)
Lemma in_order {first last : Z} (x : Z -> R) :
  (forall k, (first <= k /\ k < last)%Z -> x k <= x (k + 1)%Z) ->
  forall k, (first <= k /\ k <= last)%Z -> x first <= x k /\ x k <= x last.
Proof.
  intros rises.
  assert (ordered : forall i j, (first <= i <= j /\ j <= last)%Z -> x i <= x j).
  { intros i j within. apply (@counting_up i last (fun j => x i <= x j)); [lra | | lia].
    intros k between so_far. apply (Rle_trans _ _ _ so_far), rises. lia. }
  intros k within. split; apply ordered; lia.
Qed.

Ltac rising rises :=
  lazymatch type of rises with forall k, _ -> @?x k <= _ => exact (in_order x rises) end.
