(** The inverse of the discrete Fourier transform, and chains [idft (d * dft g)]. Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Fourier.Sums Fourier.Turn.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

Definition real_on (shape : list Z) (g : vector) : Prop :=
  forall index, inside shape index -> Im (g index) = 0%R.

Lemma phase_symmetric shape : forall j k, phase shape j k = phase shape k j.
Proof.
  induction shape as [|n shape IH]; intros [|a j] [|b k]; simpl; try reflexivity.
  rewrite IH. unfold Rdiv. ring.
Qed.

Lemma turn_phase_opposite (sign : Z) shape k : inside shape k -> forall j,
  turn (IZR sign * phase shape j (opposite shape k)) = turn (IZR (- sign) * phase shape j k).
Proof.
  rewrite opp_IZR.
  induction 1 as [|n b shape k range _ IH]; intros [|a j]; simpl; try (f_equal; ring).
  rewrite !Rmult_plus_distr_l, !turn_plus, IH. f_equal.
  apply (turn_congruent (- sign * a * (- b / n))).
  rewrite Z.mod_eq, minus_IZR, !mult_IZR, !opp_IZR by lia. field. apply not_0_IZR. lia.
Qed.

Lemma dft_ext sign shape a b k : equal_on shape a b -> dft sign shape a k = dft sign shape b k.
Proof. intros same. apply sum_over_ext. intros j within. now rewrite same. Qed.

Lemma dft_opposite sign shape a k :
  inside shape k -> dft sign shape a (opposite shape k) = dft (- sign) shape a k.
Proof. intros within. apply sum_over_ext. intros j _. now rewrite turn_phase_opposite. Qed.

Lemma dft_conj sign shape a k :
  Cconj (dft sign shape a k) = dft (- sign) shape (fun j => Cconj (a j)) k.
Proof.
  unfold dft. rewrite sum_over_conj. apply sum_over_ext. intros j _.
  now rewrite conj_mult, <- turn_opp, opp_IZR, Ropp_mult_distr_l.
Qed.

(** The spectrum of a real vector is Hermitian. *)
Lemma dft_hermitian sign shape g k : real_on shape g -> inside shape k ->
  Cconj (dft sign shape g k) = dft sign shape g (opposite shape k).
Proof.
  intros real within. rewrite dft_conj, dft_opposite by exact within.
  apply dft_ext. intros j inner. specialize (real j inner). unfold Im in real.
  complex_parts; lra.
Qed.

(** * Orthogonality *)

Lemma orthogonal_along_axis n a b :
  (0 <= a < n)%Z -> (0 <= b < n)%Z ->
  sum_below (Z.to_nat n) (fun k => turn (IZR k * IZR (a - b) / IZR n))
  = if (a =? b)%Z then IZR n else 0%R.
Proof.
  intros first second. rewrite sum_of_roots by lia.
  destruct (Z.eqb_spec a b) as [->|different]; [now rewrite Z.sub_diag|].
  destruct (Z.eqb_spec ((a - b) mod n) 0) as [divides|]; [|reflexivity].
  apply Z.mod_divide in divides as [q multiple]; [|lia]. assert (q = 0)%Z by nia. lia.
Qed.

Lemma orthogonal shape i :
  inside shape i ->
  forall j,
    inside shape j ->
    sum_over shape (fun k => turn (phase shape k i - phase shape k j))
    = if list_eq_dec Z.eq_dec i j then IZR (cell_count shape) else 0%R.
Proof.
  induction 1 as [|n a shape i range _ IH]; intros index within.
  - inversion within. simpl. now rewrite Rminus_0_r, turn_0.
  - apply inside_cons in within as (b & j & -> & bounds & within). cbn [sum_over phase].
    erewrite sum_below_ext.
    2:{ intros k _.
    rewrite (sum_over_ext _ _
               (fun rest =>
                  turn (IZR k * IZR (a - b) / IZR n)
                  * turn (phase shape rest i - phase shape rest j))).
        - rewrite sum_over_scale, (IH j within). reflexivity.
        - intros rest _. rewrite <- turn_plus, minus_IZR. f_equal. unfold Rdiv. ring. }
    rewrite sum_below_scale_right, orthogonal_along_axis by assumption.
    change (cell_count (n :: shape)) with (n * cell_count shape)%Z. rewrite mult_IZR.
    destruct (list_eq_dec _ (a :: i) (b :: j)), (list_eq_dec _ i j), (Z.eqb_spec a b);
      try congruence; push_RtoC; ring.
Qed.

Theorem dft_dft sign shape a i : (sign = 1 \/ sign = -1)%Z -> inside shape i ->
  dft (- sign) shape (dft sign shape a) i = IZR (cell_count shape) * a i.
Proof.
  intros unit within. unfold dft.
  erewrite sum_over_ext by (intros; symmetry; apply sum_over_scale_right).
  rewrite sum_over_exchange.
  rewrite (sum_over_ext _ _
             (fun j => a j * (if list_eq_dec Z.eq_dec i j then IZR (cell_count shape) else 0%R))).
  - rewrite (sum_over_single _ _ within).
    + destruct (list_eq_dec _ i i); [ring | congruence].
    + intros j _ different. destruct (list_eq_dec _ i j); [congruence | ring].
  - intros j inner. rewrite <- (orthogonal _ _ within _ inner).
    destruct unit as [-> | ->].
    + rewrite <- sum_over_reflect, <- sum_over_scale. apply sum_over_ext.
      intros k bounds. rewrite (phase_symmetric _ _ i), !turn_phase_opposite by exact bounds.
      rewrite <- Cmult_assoc, <- turn_plus, (phase_symmetric _ i), (phase_symmetric _ j).
      do 2 f_equal. simpl. ring.
    + rewrite <- sum_over_scale. apply sum_over_ext. intros k _.
      rewrite <- Cmult_assoc, <- turn_plus, (phase_symmetric _ j). do 2 f_equal. simpl. ring.
Qed.

Lemma cell_count_nonzero shape index : inside shape index -> IZR (cell_count shape) <> 0%R.
Proof. intros positive%inside_positive%cell_count_positive. apply not_0_IZR. lia. Qed.

Theorem idft_dft shape a : equal_on shape (idft shape (dft (-1) shape a)) a.
Proof.
  intros i within. unfold idft. rewrite (dft_dft (-1)), Cmult_assoc, <- RtoC_mult by auto.
  rewrite Rinv_l by apply (cell_count_nonzero _ _ within). ring.
Qed.

(** * Chains *)

Definition chain (shape : list Z) (d g : vector) : vector :=
  idft shape (fun k => d k * dft (-1) shape g k).

Lemma chain_identity shape g : equal_on shape (chain shape (fun _ => 1) g) g.
Proof.
  intros j within. rewrite <- (idft_dft _ g j within). unfold chain, idft.
  f_equal. apply dft_ext. intros k _. ring.
Qed.

(** A chain whose forward transform has the sign [+] is one with its diagonal reflected. *)
Lemma chain_other_sign shape d g j :
  (/ IZR (cell_count shape))%R * dft (-1) shape (fun k => d k * dft 1 shape g k) j
  = chain shape (fun k => d (opposite shape k)) g j.
Proof.
  unfold chain, idft. f_equal. unfold dft at 1 3. rewrite <- sum_over_reflect.
  apply sum_over_ext. intros k within.
  now rewrite dft_opposite, !(phase_symmetric _ _ j), turn_phase_opposite.
Qed.

Definition hermitian_part (shape : list Z) (d : vector) : vector :=
  fun k => (/ 2)%R * (d k + Cconj (d (opposite shape k))).

(** On a real input, taking the real part leaves only the diagonal's Hermitian part to act. *)
Lemma chain_real_part shape d g j : real_on shape g ->
  RtoC (Re (chain shape d g j)) = chain shape (hermitian_part shape d) g j.
Proof.
  intros real. rewrite real_part_conj. unfold chain, idft.
  rewrite conj_mult, conj_real, dft_conj, <- Cmult_plus_distr_l.
  rewrite !Cmult_assoc, (Cmult_comm (/ 2)%R), <- Cmult_assoc. f_equal.
  unfold dft at 1 3 5. rewrite <- (sum_over_reflect _ (fun k => Cconj _ * _)).
  rewrite <- sum_over_plus, <- sum_over_scale. apply sum_over_ext. intros k within.
  rewrite conj_mult, dft_hermitian, opposite_involutive by auto using opposite_inside.
  rewrite !(phase_symmetric _ _ j), turn_phase_opposite by exact within.
  unfold hermitian_part. simpl (- - _)%Z. ring.
Qed.
