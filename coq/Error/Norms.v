(** Real sums, Cauchy-Schwarz, and Parseval's identity for the spectrum along one axis.
    Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation.
From Certgen Require Import Fourier.Sums Fourier.Turn Fourier.Inversion Fourier.Extension.
Import ListNotations.
Local Open Scope R_scope.

Definition real_sum (n : Z) (f : Z -> R) : R := Re (sum_below (Z.to_nat n) (fun k => f k)).

Lemma real_sum_le n f g : (forall k, (0 <= k < n)%Z -> f k <= g k) -> real_sum n f <= real_sum n g.
Proof.
  unfold real_sum, Re. intros each.
  assert (below : forall k, (0 <= k < Z.of_nat (Z.to_nat n))%Z -> f k <= g k)
    by (intros; apply each; lia).
  clear each. induction (Z.to_nat n) as [|m IH]; [apply Rle_refl|].
  apply Rplus_le_compat; [apply IH; intros|]; apply below; lia.
Qed.

Lemma real_sum_ext n f g : (forall k, (0 <= k < n)%Z -> f k = g k) -> real_sum n f = real_sum n g.
Proof. intros same. apply Rle_antisym; apply real_sum_le; intros k ->%same; apply Rle_refl. Qed.

Lemma real_sum_plus n f g : real_sum n (fun k => f k + g k) = real_sum n f + real_sum n g.
Proof. unfold real_sum, Re. induction (Z.to_nat n); simpl; lra. Qed.

Lemma real_sum_scale n c f : real_sum n (fun k => c * f k) = c * real_sum n f.
Proof. unfold real_sum, Re. induction (Z.to_nat n) as [|m IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma real_sum_bounded n f B : (0 <= n)%Z -> (forall k, (0 <= k < n)%Z -> f k <= B) ->
  real_sum n f <= IZR n * B.
Proof.
  intros size each. eapply Rle_trans; [apply real_sum_le, each|].
  unfold real_sum. rewrite sum_below_const, Z2Nat.id by exact size. simpl. lra.
Qed.

Lemma real_sum_single n x : (0 < n)%Z -> real_sum n (fun k => if (k =? 0)%Z then x else 0) = x.
Proof.
  intros size. unfold real_sum. rewrite (sum_below_single _ 0); [reflexivity | lia |].
  now intros k _ ->%Z.eqb_neq.
Qed.

Lemma real_sum_halves n f : (0 <= n)%Z ->
  real_sum (2 * n) f = real_sum n (fun k => f k + f (n + k)%Z).
Proof.
  intros size. rewrite real_sum_plus. unfold real_sum.
  replace (Z.to_nat (2 * n)) with (Z.to_nat n + Z.to_nat n)%nat by lia.
  now rewrite sum_below_split, Z2Nat.id.
Qed.

Lemma modulus_of_sum n f : Cmod (sum_below (Z.to_nat n) f) <= real_sum n (fun k => Cmod (f k)).
Proof.
  unfold real_sum, Re. induction (Z.to_nat n) as [|m IH]; simpl; [rewrite Cmod_0; lra|].
  eapply Rle_trans; [apply Cmod_triangle | lra].
Qed.

Lemma cauchy_schwarz n a b A B :
  0 < A -> 0 <= B -> real_sum n (fun k => a k ^ 2) <= A ^ 2 ->
  real_sum n (fun k => b k ^ 2) <= B ^ 2 ->
  real_sum n (fun k => a k * b k) <= A * B.
Proof.
  intros positive sign first second. apply le_epsilon. intros epsilon small.
  pose (weight := (B + epsilon / A) / A).
  assert (extra : 0 < epsilon / A) by now apply Rdiv_lt_0_compat.
  assert (heavy : 0 < weight) by (apply Rdiv_lt_0_compat; lra).
  apply (Rmult_le_reg_l (2 * weight)); [lra|]. rewrite <- real_sum_scale.
  apply Rle_trans with (real_sum n (fun k => weight ^ 2 * a k ^ 2 + b k ^ 2)).
  - apply real_sum_le. intros k _. pose proof (pow2_ge_0 (weight * a k - b k)). lra.
  - rewrite real_sum_plus, real_sum_scale.
    apply (Rmult_le_compat_l _ _ _ (pow2_ge_0 weight)) in first.
    replace (weight ^ 2 * A ^ 2) with ((B + epsilon / A) ^ 2) in first
      by (unfold weight; field; lra).
    replace (2 * weight * _) with (2 * (B + epsilon / A) ^ 2) by (unfold weight; field; lra). nra.
Qed.

(** * Sums of inverse powers of the wavenumbers *)

Lemma sum_over_wavenumbers n (f : Z -> R) B :
  (0 < n)%Z -> (forall k, 0 <= f k) -> f 0%Z = 0 ->
  (forall m, (0 <= m)%Z -> real_sum m (fun k => f (1 + k)%Z) <= B) ->
  real_sum n (fun k => f (Z.abs (signed n k))) <= 2 * B.
Proof.
  intros size sign start partial.
  assert (one_side : real_sum n f <= B).
  { eapply Rle_trans; [|apply (partial (n - 1)%Z); lia]. unfold real_sum.
    replace (Z.to_nat n) with (S (Z.to_nat (n - 1))) by lia.
    rewrite sum_below_first, start, Cplus_0_l. apply Rle_refl. }
  apply Rle_trans with (real_sum n (fun k => f k + f (1 + (n - 1 - k))%Z)).
  - apply real_sum_le. intros k range. pose proof (sign k). pose proof (sign (1 + (n - 1 - k))%Z).
    unfold signed. destruct (2 * k <=? n)%Z; [rewrite Z.abs_eq by lia; lra|].
    replace (Z.abs (k - n)) with (1 + (n - 1 - k))%Z by lia. lra.
  - rewrite real_sum_plus. specialize (partial n ltac:(lia)). unfold real_sum in *.
    rewrite <- sum_below_reverse, Z2Nat.id in partial by lia. lra.
Qed.

(** A series whose terms are at most the decreases of a non-negative [tail]. *)
Lemma telescoping (f tail : R -> R) m :
  (forall x, 1 <= x -> 0 <= tail x /\ f (x + 1) <= tail x - tail (x + 1)) -> 0 <= f 1 ->
  real_sum m (fun k => f (IZR (1 + k))) <= f 1 + tail 1.
Proof.
  intros step first. unfold real_sum, Re. destruct (Z.to_nat m) as [|count].
  - destruct (step 1); simpl; lra.
  - assert (large : forall i, 1 <= IZR (1 + Z.of_nat i)) by (intros; apply IZR_le; lia).
    apply Rle_trans with (f 1 + tail 1 - tail (IZR (1 + Z.of_nat count)));
      [|destruct (step _ (large count)); lra].
    induction count as [|count IH]; [simpl; lra|]. destruct (step _ (large count)) as [_ decrease].
    rewrite <- plus_IZR in decrease.
    replace (1 + Z.of_nat count + 1)%Z with (1 + Z.of_nat (S count))%Z in decrease by lia.
    cbn [sum_below Cplus fst RtoC] in *. lra.
Qed.

Lemma sum_of_inverse_squares n : (0 < n)%Z ->
  real_sum n (fun k => (/ IZR (Z.abs (signed n k))) ^ 2) <= 2 * 2.
Proof.
  intros size.
  apply (sum_over_wavenumbers n (fun k => (/ IZR k) ^ 2));
    [exact size | intros; apply pow2_ge_0 | rewrite Rinv_0; ring |].
  intros m _. eapply Rle_trans; [apply (telescoping (fun x => (/ x) ^ 2) Rinv) | ]; try lra.
  intros x large. split; [apply Rlt_le, Rinv_0_lt_compat; lra|]. apply Rminus_le, Ropp_le_cancel.
  replace (- (_ - _)) with (/ (x * (x + 1) ^ 2)) by (field; lra).
  rewrite Ropp_0. apply Rlt_le, Rinv_0_lt_compat. nra.
Qed.

Lemma sum_of_inverse_fourths n : (0 < n)%Z ->
  real_sum n (fun k => (/ IZR (Z.abs (signed n k))) ^ 4) <= 2 * (9 / 8).
Proof.
  intros size.
  apply (sum_over_wavenumbers n (fun k => (/ IZR k) ^ 4));
    [exact size | intros k; pose proof (pow2_ge_0 ((/ IZR k) ^ 2)); lra | rewrite Rinv_0; ring |].
  intros m _.
  eapply Rle_trans; [apply (telescoping (fun x => (/ x) ^ 4) (fun x => (/ x) ^ 2 / 8)) | ]; try lra.
  intros x large. split; [nra|]. apply Rminus_le, Ropp_le_cancel.
  replace (- (_ - _))
    with ((x * (x - 1) * (2 * x - 1) + 3 * x + 1) / 8 * (/ x * (/ (x + 1)) ^ 2) ^ 2)
    by (field; lra).
  rewrite Ropp_0. apply Rmult_le_pos; [|apply pow2_ge_0].
  assert (0 <= x * (x - 1) * (2 * x - 1)) by (repeat apply Rmult_le_pos; lra). lra.
Qed.

(** * Spectra *)

Local Open Scope C_scope.

Definition spectrum (n : Z) (v : Z -> C) (k : Z) : C :=
  (/ IZR n)%R * sum_below (Z.to_nat n) (fun j => v j * Cconj (root n k j)).

Definition synthesis (n : Z) (c : Z -> C) (j : Z) : C :=
  sum_below (Z.to_nat n) (fun k => c k * root n k j).

Lemma spectrum_ext n v v' k : (forall j, (0 <= j < n)%Z -> v j = v' j) ->
  spectrum n v k = spectrum n v' k.
Proof.
  intros same. unfold spectrum. f_equal. apply sum_below_ext. intros j range. rewrite same by lia.
  reflexivity.
Qed.

Lemma spectrum_linear n (a : C) v v' k :
  spectrum n (fun j => a * v j + v' j) k = a * spectrum n v k + spectrum n v' k.
Proof.
  unfold spectrum. rewrite <- !sum_below_scale, <- sum_below_plus. apply sum_below_ext. intros.
  ring.
Qed.

Lemma chain_along_axis n d g j :
  chain [n] d g [j] = synthesis n (fun k => d [k] * spectrum n (fun i => g [i]) k) j.
Proof.
  unfold chain, idft, dft, synthesis, spectrum, root. cbn [sum_over phase cell_count fold_right].
  rewrite <- sum_below_scale. apply sum_below_ext. intros k _.
  rewrite Z.mul_1_r, Rmult_1_l, Rplus_0_r.
  rewrite (sum_below_ext _ _ (fun i => g [i] * Cconj (turn (IZR k * IZR i / IZR n)))); [ring|].
  intros i _. rewrite <- turn_opp. do 2 f_equal. unfold Rdiv. ring.
Qed.

Lemma synthesis_spectrum n v j : (0 <= j < n)%Z -> synthesis n (spectrum n v) j = v j.
Proof.
  intros range.
  rewrite <- (chain_identity [n] (fun index => v (hd 0%Z index)) [j]
                (Forall2_cons _ _ range (Forall2_nil _)) : _ = v j).
  rewrite chain_along_axis. apply sum_below_ext. intros. now rewrite Cmult_1_l.
Qed.

Lemma synthesis_minus n c c' j :
  synthesis n c j - synthesis n c' j = synthesis n (fun k => c k - c' k) j.
Proof.
  unfold synthesis, Cminus. rewrite <- sum_below_opp, <- sum_below_plus. apply sum_below_ext.
  intros. ring.
Qed.

Lemma synthesis_bound n c j : Cmod (synthesis n c j) <= real_sum n (fun k => Cmod (c k)).
Proof.
  eapply Rle_trans; [apply modulus_of_sum|]. apply real_sum_le. intros k _.
  unfold root. rewrite Cmod_mult, turn_modulus. lra.
Qed.

Lemma modulus_squared z : RtoC (Cmod z ^ 2) = z * Cconj z.
Proof. unfold Cmod. rewrite pow2_sqrt by nra. complex_parts; ring. Qed.

Theorem parseval n v :
  real_sum n (fun k => Cmod (spectrum n v k) ^ 2)%R
  = (/ IZR n * real_sum n (fun j => Cmod (v j) ^ 2))%R.
Proof.
  rewrite <- real_sum_scale. unfold real_sum. f_equal.
  transitivity
    (sum_below (Z.to_nat n) (fun k =>
       sum_below (Z.to_nat n) (fun j =>
         (/ IZR n)%R * Cconj (v j) * (spectrum n v k * root n k j)))).
  - apply sum_below_ext. intros k _. rewrite modulus_squared. unfold spectrum at 2.
    rewrite conj_mult, conj_real, sum_below_conj, <- !sum_below_scale. apply sum_below_ext.
    intros j _.
    rewrite conj_mult, conj_conj. ring.
  - rewrite sum_below_exchange. apply sum_below_ext. intros j range.
    rewrite sum_below_scale, RtoC_mult, modulus_squared. fold (synthesis n (spectrum n v) j).
    rewrite synthesis_spectrum by lia. ring.
Qed.

Corollary spectrum_energy n v B : (0 < n)%Z -> (forall j, Cmod (v j) <= B) ->
  real_sum n (fun k => Cmod (spectrum n v k) ^ 2)%R <= B ^ 2.
Proof.
  intros size small. pose proof (IZR_lt _ _ size). rewrite parseval.
  apply (Rmult_le_reg_l (IZR n)); [assumption|].
  rewrite <- Rmult_assoc, Rinv_r, Rmult_1_l by lra. apply real_sum_bounded; [lia|].
  intros j _. apply pow_incr. split; [apply Cmod_ge_0 | apply small].
Qed.

Lemma spectrum_bounded n v k B : (0 < n)%Z -> (forall j, Cmod (v j) <= B) ->
  Cmod (spectrum n v k) <= B.
Proof.
  intros size small. pose proof (IZR_lt _ _ size) as positive. unfold spectrum.
  rewrite Cmod_mult, Cmod_R, Rabs_pos_eq by now apply Rlt_le, Rinv_0_lt_compat.
  apply (Rmult_le_reg_l (IZR n)); [assumption|]. rewrite <- Rmult_assoc, Rinv_r, Rmult_1_l by lra.
  eapply Rle_trans; [apply modulus_of_sum|]. apply real_sum_bounded; [lia|]. intros j _.
  unfold root. rewrite Cmod_mult, <- turn_opp, turn_modulus, Rmult_1_r. apply small.
Qed.

Lemma spectrum_shift n v k : (0 < n)%Z -> v n = v 0%Z ->
  spectrum n (fun j => v (1 + j)%Z) k = root n k 1 * spectrum n v k.
Proof.
  intros size wraps. pose proof (IZR_lt _ _ size). unfold spectrum.
  pose (term j := v j * Cconj (root n k j)).
  assert (rotated : sum_below (Z.to_nat n) (fun j => term (1 + j)%Z) = sum_below (Z.to_nat n) term).
  { transitivity (sum_below (S (Z.to_nat n)) term - term 0%Z); [rewrite sum_below_first; ring|].
    cbn [sum_below]. unfold term. rewrite Z2Nat.id, wraps, (root_congruent n k 0 k n k) by lia.
    ring. }
  fold term. rewrite <- rotated, <- !sum_below_scale. apply sum_below_ext. intros j _.
  unfold term, root.
  rewrite <- !turn_opp.
  replace (- (IZR k * IZR j / IZR n))%R with (IZR k * 1 / IZR n + - (IZR k * IZR (1 + j) / IZR n))%R
    by (rewrite plus_IZR; field; lra).
  rewrite turn_plus. ring.
Qed.

Lemma spectrum_constant n (c : C) k : (0 < k < n)%Z -> spectrum n (fun _ => c) k = 0.
Proof.
  intros range. unfold spectrum, root. rewrite sum_below_scale, <- sum_below_conj.
  rewrite (sum_below_ext _ _ (fun j => turn (IZR j * IZR k / IZR n)))
    by (intros; now rewrite Rmult_comm).
  rewrite sum_of_roots, Z.mod_small, (proj2 (Z.eqb_neq _ _)), conj_real by lia. ring.
Qed.

Lemma spectrum_mean n v : spectrum n v 0 = (/ IZR n)%R * sum_below (Z.to_nat n) v.
Proof.
  unfold spectrum, root, Rdiv. f_equal. apply sum_below_ext. intros j _.
  rewrite !Rmult_0_l, turn_0, conj_real. ring.
Qed.

(** Every other sample: modes [k] and [n + k] become one. *)
Lemma spectrum_aliases n v k : (0 < n)%Z ->
  spectrum n (fun j => v (2 * j)%Z) k = spectrum (2 * n) v k + spectrum (2 * n) v (n + k).
Proof.
  intros size. pose proof (IZR_lt _ _ size). unfold spectrum.
  replace (Z.to_nat (2 * n)) with (2 * Z.to_nat n)%nat by lia. rewrite !sum_below_cosets.
  cbn [sum_below].
  rewrite !Cplus_0_l, <- !sum_below_plus, <- !sum_below_scale, <- sum_below_plus.
  apply sum_below_ext. intros j _.
  change (Z.of_nat 0 + Z.of_nat 2 * j)%Z with (2 * j)%Z.
  change (Z.of_nat 1 + Z.of_nat 2 * j)%Z with (1 + 2 * j)%Z.
  rewrite (root_congruent _ k (2 * j) (n + k) (2 * j) j) by lia.
  replace (root (2 * n) k (2 * j)) with (root n k j)
    by (unfold root; rewrite !mult_IZR; f_equal; field; lra).
  replace (root (2 * n) (n + k) (1 + 2 * j)) with (root (2 * n) k (1 + 2 * j) * turn (/ 2)).
  - rewrite turn_half, mult_IZR.
    destruct (root n k j), (root (2 * n) k _), (v (2 * j)%Z), (v (1 + 2 * j)%Z).
    complex_parts; field; lra.
  - unfold root. rewrite <- turn_plus. apply (turn_congruent (- j)).
    rewrite opp_IZR, !plus_IZR, !mult_IZR. field. lra.
Qed.
