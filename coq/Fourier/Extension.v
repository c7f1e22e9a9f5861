(** Multiplying each basis function's coefficient by a number is a periodic chain on an extended
    vector: odd along a Dirichlet axis, and even along a Neumann axis. Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation.
From Certgen Require Import Fourier.Sums Fourier.Turn Fourier.Inversion Fourier.Modes.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

(** * Coefficients in the basis of a grid *)

Definition inverse_norm (a : axis) (k : Z) : R :=
  match a with
  | Axis Periodic n _ => / IZR n
  | Axis Dirichlet n _ => 2 / (IZR n + 1)
  | Axis Neumann n _ => (if (k =? 0)%Z then 1 else 2) / IZR n
  end.

Definition dual (a : axis) (k j : Z) : C := inverse_norm a k * Cconj (basis a k (coordinate a j)).

Fixpoint dual_product (axes : list axis) (k j : list Z) : C :=
  match axes, k, j with
  | a :: axes, first :: k, i :: j => dual a first i * dual_product axes k j
  | _, _, _ => 1
  end.

Definition coefficient (axes : list axis) (g : vector) : vector :=
  fun k => sum_over (shape_of axes) (fun j => g j * dual_product axes k j).

(** [g], with the coefficient of each basis function [k] multiplied by [m k]. *)
Definition filtered (axes : list axis) (m g : vector) : vector := fun j =>
  sum_over (shape_of axes)
    (fun k => m k * coefficient axes g k * basis_product axes k (grid_point axes j)).

Lemma filtered_ext axes m m' g j :
  equal_on (shape_of axes) m m' -> filtered axes m g j = filtered axes m' g j.
Proof. intros same. apply sum_over_ext. intros k within. now rewrite same. Qed.

(** * The extended vector *)

(** An axis without its length, which a computation cannot hold. *)
Definition layout := (boundary * Z)%type.
Definition layout_of (a : axis) : layout := (axis_boundary a, axis_points a).

Definition extended_points (a : layout) : Z :=
  match a with (Periodic, n) => n | (Dirichlet, n) => 2 * (n + 1) | (Neumann, n) => 2 * n end%Z.

(** Entry [J] of the extension is [parity a J] times entry [source a J] of the vector. *)
Definition parity (a : layout) (J : Z) : Z :=
  match a with
  | (Dirichlet, n) => if J =? 0 then 0 else Z.sgn (n + 1 - J)
  | _ => 1
  end%Z.

Definition source (a : layout) (J : Z) : Z :=
  match a with
  | (Periodic, _) => J
  | (Dirichlet, n) => if J <=? n then J - 1 else 2 * n + 1 - J
  | (Neumann, n) => if J <? n then J else 2 * n - 1 - J
  end%Z.

(** Where entry [j] of the vector lies in the extension. *)
Definition embedded (a : layout) (j : Z) : Z := match fst a with Dirichlet => j + 1 | _ => j end%Z.

(** The modes of the extension that make up basis function [k]. *)
Definition mirrors (a : layout) (k : Z) : list Z :=
  match a with
  | (Periodic, _) => [k]
  | (Dirichlet, n) => [k + 1; 2 * n + 1 - k]
  | (Neumann, n) => if k =? 0 then [0] else [k; 2 * n - k]
  end%Z.

Definition extended_shape (grid : list layout) : list Z := map extended_points grid.

Fixpoint extend (grid : list layout) (g : vector) (index : list Z) : C :=
  match grid, index with
  | a :: grid, J :: index => IZR (parity a J) * extend grid (fun j => g (source a J :: j)) index
  | _, _ => g []
  end.

Fixpoint embed (grid : list layout) (index : list Z) : list Z :=
  match grid, index with
  | a :: grid, j :: index => embedded a j :: embed grid index
  | _, _ => []
  end.

Fixpoint all_mirrors (grid : list layout) (k : list Z) : list (list Z) :=
  match grid, k with
  | a :: grid, first :: k => flat_map (fun K => map (cons K) (all_mirrors grid k)) (mirrors a first)
  | _, _ => [[]]
  end.

(** * One axis *)

Lemma sum_below_mirrored n (F : Z -> C) : (0 <= n)%Z ->
  sum_below (Z.to_nat (2 * n)) F = sum_below (Z.to_nat n) (fun j => F j + F (2 * n - 1 - j)%Z).
Proof.
  intros size. replace (Z.to_nat (2 * n)) with (Z.to_nat n + Z.to_nat n)%nat by lia.
  rewrite sum_below_split, sum_below_plus. f_equal. rewrite <- sum_below_reverse.
  apply sum_below_ext. intros. f_equal. lia.
Qed.

Lemma sum_below_between_walls n (F : Z -> C) :
  (0 <= n)%Z ->
  sum_below (Z.to_nat (2 * (n + 1))) F
  = F 0%Z + F (n + 1)%Z + sum_below (Z.to_nat n) (fun j => F (j + 1)%Z + F (2 * n + 1 - j)%Z).
Proof.
  intros size. rewrite sum_below_mirrored, !sum_below_plus by lia.
  replace (Z.to_nat (n + 1)) with (S (Z.to_nat n)) by lia.
  rewrite sum_below_first. cbn [sum_below].
  rewrite (sum_below_ext _ (fun i => F (1 + i)%Z) (fun j => F (j + 1)%Z)) by (intros; f_equal; lia).
  rewrite (sum_below_ext _ (fun i => F (_ - _ - i)%Z) (fun j => F (2 * n + 1 - j)%Z))
    by (intros; f_equal; lia).
  replace (2 * (n + 1) - 1 - Z.of_nat (Z.to_nat n))%Z with (n + 1)%Z by lia. ring.
Qed.

(** The adjoint of the extension. *)
Definition folded (a : layout) (T : Z -> C) (j : Z) : C :=
  match a with
  | (Periodic, _) => T j
  | (Dirichlet, n) => T (j + 1)%Z - T (2 * n + 1 - j)%Z
  | (Neumann, n) => T j + T (2 * n - 1 - j)%Z
  end.

Lemma sum_of_extension (a : layout) (F T : Z -> C) :
  (0 < snd a)%Z ->
  sum_below (Z.to_nat (extended_points a)) (fun J => IZR (parity a J) * F (source a J) * T J)
  = sum_below (Z.to_nat (snd a)) (fun j => F j * folded a T j).
Proof.
  destruct a as [[] n]; cbn [snd extended_points parity source folded]; intros size.
  - apply sum_below_ext. intros. ring.
  - rewrite sum_below_between_walls, Z.sub_diag by lia. cbn [Z.eqb Z.sgn].
    replace (if (n + 1 =? 0)%Z then 0%Z else 0%Z) with 0%Z by now destruct (n + 1 =? 0)%Z.
    rewrite !Cmult_0_l, !Cplus_0_l. apply sum_below_ext. intros j range.
    destruct (Z.eqb_spec (j + 1) 0), (Z.eqb_spec (2 * n + 1 - j) 0); try lia.
    destruct (Z.leb_spec (j + 1) n), (Z.leb_spec (2 * n + 1 - j) n); try lia.
    rewrite Z.sgn_pos, Z.sgn_neg, Z.add_simpl_r by lia.
    replace (2 * n + 1 - (2 * n + 1 - j))%Z with j by lia. complex_parts; ring.
  - rewrite sum_below_mirrored by lia. apply sum_below_ext. intros j range.
    destruct (Z.ltb_spec j n), (Z.ltb_spec (2 * n - 1 - j) n); try lia.
    replace (2 * n - 1 - (2 * n - 1 - j))%Z with j by lia. ring.
Qed.

Definition root (N a b : Z) : C := turn (IZR a * IZR b / IZR N).

(** The share of mode [K] of the extension in what input [j] gives to output [i]. *)
Definition extended_kernel (a : layout) (K j i : Z) : C :=
  let N := extended_points a in
  (/ IZR N)%R * folded a (fun J => root N (- J) K) j * root N K (embedded a i).

Definition kernel (a : axis) (k j i : Z) : C := dual a k j * basis a k (coordinate a i).

Lemma periodic_basis_at_grid n L k j : valid_axis (Axis Periodic n L) ->
  basis (Axis Periodic n L) k (coordinate (Axis Periodic n L) j) = root n k j.
Proof.
  intros valid. rewrite basis_as_waves by exact valid. set (a := Axis Periodic n L) in *.
  transitivity (turn (frequency a k * coordinate a j)).
  - unfold forward_weight, backward_weight. cbn [a axis_boundary].
    destruct (is_nyquist a k) eqn:nyquist; [|ring].
    rewrite nyquist_aliases by assumption. complex_parts; field.
  - destruct valid as [size nonzero]. cbn in *. assert (IZR n <> 0%R) by (apply not_0_IZR; lia).
    unfold signed.
    destruct (2 * k <=? n)%Z;
      [apply (turn_congruent 0) | apply (turn_congruent (- j)); rewrite minus_IZR, opp_IZR];
      now field.
Qed.

(** Reflecting either index of a root conjugates it. *)
Lemma root_reflected N a b a' b' (whole : Z) : (N <> 0)%Z -> (a' * b' = whole * N - a * b)%Z ->
  root N a' b' = Cconj (root N a b).
Proof.
  intros nonzero product. unfold root. rewrite <- turn_opp. apply (turn_congruent whole).
  rewrite <- mult_IZR, product, minus_IZR, !mult_IZR. field. now apply not_0_IZR.
Qed.

Lemma root_congruent N a b a' b' (whole : Z) : (N <> 0)%Z -> (a' * b' = whole * N + a * b)%Z ->
  root N a' b' = root N a b.
Proof.
  intros nonzero product. apply (turn_congruent whole).
  rewrite <- mult_IZR, product, plus_IZR, !mult_IZR. field. now apply not_0_IZR.
Qed.

Lemma periodic_kernel n L k j i : valid_axis (Axis Periodic n L) ->
  extended_kernel (Periodic, n) k j i = kernel (Axis Periodic n L) k j i.
Proof.
  intros valid. unfold kernel, dual. rewrite !periodic_basis_at_grid by exact valid.
  destruct valid as [size _]. unfold extended_kernel. cbn in *.
  now rewrite (root_reflected n k j (- j) k 0) by lia.
Qed.

Lemma dirichlet_basis_at_grid n L k j :
  valid_axis (Axis Dirichlet n L) ->
  basis (Axis Dirichlet n L) k (coordinate (Axis Dirichlet n L) j)
  = Im (root (2 * (n + 1)) (k + 1) (j + 1)).
Proof.
  intros [size%IZR_lt nonzero]. cbn -[Z.mul] in *. do 2 f_equal.
  rewrite mult_IZR, !plus_IZR. field. split; lra.
Qed.

Lemma dirichlet_kernel n L k j i :
  valid_axis (Axis Dirichlet n L) ->
  extended_kernel (Dirichlet, n) (k + 1) j i + extended_kernel (Dirichlet, n) (2 * n + 1 - k) j i
  = kernel (Axis Dirichlet n L) k j i.
Proof.
  intros valid. unfold kernel, dual. rewrite !dirichlet_basis_at_grid by exact valid.
  destruct valid as [size _]. cbn in size. unfold extended_kernel.
  cbn [extended_points folded embedded fst inverse_norm].
  rewrite (root_reflected _ (k + 1) (j + 1) (- (j + 1)) (k + 1) 0),
    (root_congruent _ (k + 1) (j + 1) (- (2 * n + 1 - j)) (k + 1) (- (k + 1))),
    (root_congruent _ (k + 1) (j + 1) (- (j + 1)) (2 * n + 1 - k) (- (j + 1))),
    (root_reflected _ (k + 1) (j + 1) (- (2 * n + 1 - j)) (2 * n + 1 - k) (j + k - 2 * n)),
    (root_reflected _ (k + 1) (i + 1) (2 * n + 1 - k) (i + 1) (i + 1)) by lia.
  rewrite mult_IZR, plus_IZR. apply IZR_lt in size.
  destruct (root _ _ (j + 1)), (root _ _ (i + 1)). complex_parts; field; lra.
Qed.

Lemma dirichlet_kernel_void n K j i : (0 < n)%Z -> (K = 0 \/ K = n + 1)%Z ->
  extended_kernel (Dirichlet, n) K j i = 0.
Proof.
  intros size void. unfold extended_kernel. cbn [extended_points folded].
  destruct void as [-> | ->].
  - rewrite (root_congruent _ (- (j + 1)) 0 (- (2 * n + 1 - j)) 0 0) by lia. ring.
  - rewrite (root_congruent _ (- (j + 1)) (n + 1) (- (2 * n + 1 - j)) (n + 1) (j - n)) by lia. ring.
Qed.

Lemma neumann_basis_at_grid n L k j :
  valid_axis (Axis Neumann n L) ->
  basis (Axis Neumann n L) k (coordinate (Axis Neumann n L) j)
  = Re (root (2 * n) k j * turn (IZR k / (4 * IZR n))).
Proof.
  intros [size%IZR_lt nonzero]. unfold root. rewrite <- turn_plus. cbn -[Z.mul] in *. do 2 f_equal.
  rewrite mult_IZR. field. split; lra.
Qed.

Lemma neumann_kernel n L k j i :
  valid_axis (Axis Neumann n L) -> k <> 0%Z ->
  extended_kernel (Neumann, n) k j i + extended_kernel (Neumann, n) (2 * n - k) j i
  = kernel (Axis Neumann n L) k j i.
Proof.
  intros valid wavy. unfold kernel, dual. rewrite !neumann_basis_at_grid by exact valid.
  destruct valid as [size _]. cbn in size. unfold extended_kernel.
  cbn [extended_points folded embedded fst inverse_norm]. rewrite (proj2 (Z.eqb_neq _ _) wavy).
  rewrite (root_reflected _ k j (- j) k 0),
    (root_congruent _ k (j + 1) (- (2 * n - 1 - j)) k (- k)),
    (root_congruent _ k j (- j) (2 * n - k) (- j)),
    (root_reflected _ k (j + 1) (- (2 * n - 1 - j)) (2 * n - k) (j + 1 + k - 2 * n)),
    (root_reflected _ k i (2 * n - k) i i) by lia.
  apply IZR_lt in size. set (half := turn (IZR k / (4 * IZR n))).
  replace (root (2 * n) k (j + 1)) with (root (2 * n) k j * half * half)
    by (unfold root, half; rewrite <- !turn_plus, plus_IZR, mult_IZR; f_equal; field; lra).
  assert (unit : half * Cconj half = 1) by (unfold half; rewrite <- turn_opp; apply turn_inverse).
  set (input := root _ k j). set (output := root _ k i).
  transitivity
    ((/ IZR (2 * n))%R
     * ((Cconj input * (half * Cconj half) + input * half * half) * output
        + (input * (half * Cconj half) + Cconj (input * half * half)) * Cconj output)).
  - rewrite unit. ring.
  - rewrite mult_IZR. destruct input, output, half. complex_parts; field; lra.
Qed.

Lemma neumann_kernel_constant n L j i : valid_axis (Axis Neumann n L) ->
  extended_kernel (Neumann, n) 0 j i = kernel (Axis Neumann n L) 0 j i.
Proof.
  intros valid. unfold kernel, dual. rewrite !neumann_basis_at_grid by exact valid.
  destruct valid as [size%IZR_lt _]. cbn in size. unfold extended_kernel, root.
  cbn [extended_points folded inverse_norm Z.eqb]. unfold Rdiv.
  rewrite !Rmult_0_r, !Rmult_0_l, turn_0, mult_IZR. complex_parts; field; lra.
Qed.

Lemma neumann_kernel_void n j i : (0 < n)%Z -> extended_kernel (Neumann, n) n j i = 0.
Proof.
  intros size%IZR_lt. unfold extended_kernel. cbn [extended_points folded].
  replace (root (2 * n) (- (2 * n - 1 - j)) n) with (root (2 * n) (- j) n * turn (/ 2)).
  - rewrite turn_half. ring.
  - unfold root. rewrite <- turn_plus. apply (turn_congruent (n - j)).
    rewrite !opp_IZR, !minus_IZR, mult_IZR. field. lra.
Qed.

Lemma kernel_of_extension a (D M : Z -> C) j i :
  valid_axis a ->
  (forall k K, (0 <= k < axis_points a)%Z -> In K (mirrors (layout_of a) k) -> D K = M k) ->
  sum_below (Z.to_nat (extended_points (layout_of a)))
    (fun K => extended_kernel (layout_of a) K j i * D K)
  = sum_below (Z.to_nat (axis_points a)) (fun k => kernel a k j i * M k).
Proof.
  intros valid. pose proof (proj1 valid) as size.
  unfold layout_of.
  destruct a as [[] n L]; cbn [axis_boundary axis_points extended_points mirrors] in *; intros same.
  - apply sum_below_ext. intros k range.
    rewrite <- periodic_kernel, (same k k) by (assumption || lia || now left). reflexivity.
  - rewrite sum_below_between_walls, !dirichlet_kernel_void, !Cmult_0_l, !Cplus_0_l by lia.
    apply sum_below_ext. intros k range.
    rewrite <- dirichlet_kernel, !(same k) by (assumption || lia || cbn [In]; auto). ring.
  - replace (2 * n)%Z with (2 * (n - 1 + 1))%Z at 1 by lia.
    replace (Z.to_nat n) with (S (Z.to_nat (n - 1))) by lia.
    rewrite sum_below_between_walls, sum_below_first, Z.sub_add, neumann_kernel_void by lia.
    rewrite <- neumann_kernel_constant, (same 0%Z 0%Z), Cmult_0_l, Cplus_0_r
      by (assumption || lia || now left).
    f_equal. apply sum_below_ext. intros k range. rewrite (Z.add_comm k).
    replace (2 * (n - 1) + 1 - k)%Z with (2 * n - (1 + k))%Z by lia.
    rewrite <- neumann_kernel, !(same (1 + k)%Z); try (assumption || lia); [ring | |];
      destruct (Z.eqb_spec (1 + k) 0); cbn [In]; lia.
Qed.

(** * Every axis *)

Fixpoint folded_wave (grid : list layout) (K j : list Z) : C :=
  match grid, K, j with
  | a :: grid, first :: K, i :: j =>
      folded a (fun J => root (extended_points a) (- J) first) i * folded_wave grid K j
  | _, _, _ => 1
  end.

Lemma dft_of_extension axes :
  valid_axes axes ->
  let grid := map layout_of axes in
  forall g K,
    inside (extended_shape grid) K ->
    dft (-1) (extended_shape grid) (extend grid g) K
    = sum_over (shape_of axes) (fun j => g j * folded_wave grid K j).
Proof.
  unfold dft. induction 1 as [|a axes valid _ IH]; intros g index within.
  - simpl. now rewrite Rmult_0_r, turn_0.
  - apply inside_cons in within as (first & K & -> & _ & within).
    cbn [map extended_shape shape_of sum_over folded_wave extend phase].
    pose (F i := sum_over (shape_of axes)
            (fun j => g (i :: j) * folded_wave (map layout_of axes) K j)).
    pose (T J := root (extended_points (layout_of a)) (- J) first).
    etransitivity; [|etransitivity; [apply (sum_of_extension (layout_of a) F T), valid|]];
      apply sum_below_ext; intros i _; unfold F.
    + rewrite <- (IH _ K within), <- sum_over_scale, <- sum_over_scale_right.
      apply sum_over_ext. intros j _. rewrite Rmult_plus_distr_l, turn_plus.
      replace (T i) with (turn (-1 * (IZR i * IZR first / IZR (extended_points (layout_of a))))).
      * unfold extended_shape. ring.
      * unfold T, root, Rdiv. rewrite opp_IZR. f_equal. ring.
    + rewrite <- sum_over_scale_right. apply sum_over_ext. intros j _. unfold T. ring.
Qed.

Lemma kernels_of_extension axes :
  valid_axes axes ->
  let grid := map layout_of axes in
  forall (d m : vector) j i,
    inside (shape_of axes) j -> inside (shape_of axes) i ->
    (forall k K, inside (shape_of axes) k -> In K (all_mirrors grid k) -> d K = m k) ->
    sum_over (extended_shape grid)
      (fun K =>
         (/ IZR (cell_count (extended_shape grid)))%R * d K * folded_wave grid K j
         * turn (phase (extended_shape grid) K (embed grid i)))
    = sum_over (shape_of axes)
        (fun k => m k * dual_product axes k j * basis_product axes k (grid_point axes i)).
Proof.
  induction 1 as [|a axes valid _ IH]; intros grid d m input output j_within i_within same.
  - simpl. rewrite (same [] []), turn_0, Rinv_1; [ring | constructor | now left].
  - apply inside_cons in j_within as (j & js & -> & _ & j_within).
    apply inside_cons in i_within as (i & is & -> & _ & i_within).
    cbv zeta in IH. subst grid. cbn [map] in *. set (grid := map layout_of axes) in *.
    etransitivity; [|etransitivity; [eapply (kernel_of_extension a _ _ j i valid)|]].
    2:{ intros k K range mirror.
        apply (IH (fun rest => d (K :: rest)) (fun rest => m (k :: rest)) js is j_within i_within).
        intros ks Ks within mirrored. apply same; [now constructor|].
        apply in_flat_map. exists K. split; [exact mirror | now apply in_map]. }
    all: cbn [map extended_shape shape_of sum_over]; apply sum_below_ext; intros k _;
      rewrite <- sum_over_scale; apply sum_over_ext; intros rest _.
    + cbn [folded_wave embed phase cell_count fold_right].
      rewrite turn_plus, mult_IZR, Rinv_mult, RtoC_mult.
      unfold extended_kernel, root, cell_count, extended_shape. ring.
    + simpl. change (fun i => grid_point axes is i) with (grid_point axes is). unfold kernel. ring.
Qed.

Theorem chain_of_extension axes d m g i :
  let grid := map layout_of axes in
  valid_axes axes -> inside (shape_of axes) i ->
  (forall k K, inside (shape_of axes) k -> In K (all_mirrors grid k) -> d K = m k) ->
  chain (extended_shape grid) d (extend grid g) (embed grid i) = filtered axes m g i.
Proof.
  intros grid valid within same. unfold chain, idft, filtered, coefficient. unfold dft at 1.
  transitivity
    (sum_over (shape_of axes) (fun j =>
       g j * sum_over (shape_of axes) (fun k =>
               m k * dual_product axes k j * basis_product axes k (grid_point axes i)))).
  - symmetry. erewrite sum_over_ext.
    2:{ intros j inner. rewrite <- (kernels_of_extension _ valid d m j i inner within same).
        symmetry. apply sum_over_scale. }
    rewrite sum_over_exchange, <- sum_over_scale. apply sum_over_ext. intros K inner.
    unfold grid. rewrite dft_of_extension, Rmult_1_l by assumption.
    rewrite <- sum_over_scale, <- sum_over_scale_right, <- sum_over_scale.
    apply sum_over_ext. intros. ring.
  - erewrite sum_over_ext by (intros; symmetry; apply sum_over_scale).
    rewrite sum_over_exchange. apply sum_over_ext. intros k _.
    rewrite <- sum_over_scale, <- sum_over_scale_right. apply sum_over_ext. intros. ring.
Qed.

Lemma shape_of_layouts axes : map snd (map layout_of axes) = shape_of axes.
Proof. apply map_map. Qed.

Lemma embed_inside grid : forall j,
  inside (map snd grid) j -> inside (extended_shape grid) (embed grid j).
Proof.
  induction grid as [|a grid IH]; intros index within; [constructor|].
  apply inside_cons in within as (i & j & -> & range & within). constructor; [|now apply IH].
  destruct a as [[] n]; cbn -[Z.mul] in *; lia.
Qed.

Lemma all_mirrors_nonempty grid : forall k, all_mirrors grid k <> [].
Proof.
  induction grid as [|[b n] grid IH]; intros [|first k]; try discriminate. specialize (IH k).
  cbn [all_mirrors mirrors]. destruct (all_mirrors grid k), b, (first =? 0)%Z; easy.
Qed.

Lemma all_mirrors_inside axes : forall k, inside (shape_of axes) k ->
  Forall (inside (extended_shape (map layout_of axes))) (all_mirrors (map layout_of axes) k).
Proof.
  induction axes as [|a axes IH]; intros index within; [repeat constructor|].
  apply inside_cons in within as (first & k & -> & range & within).
  apply Forall_flat_map, Forall_forall. intros K mirror.
  apply Forall_map. eapply Forall_impl; [|apply IH, within]. intros rest inner.
  constructor; [|exact inner].
  destruct a as [[] n L], (Z.eqb_spec first 0) as [->|wavy%Z.eqb_neq]; cbn -[Z.mul] in *;
    rewrite ?wavy in mirror; cbn [In] in mirror; lia.
Qed.

Lemma extend_embed axes : forall g j, inside (shape_of axes) j ->
  extend (map layout_of axes) g (embed (map layout_of axes) j) = g j.
Proof.
  induction axes as [|a axes IH]; intros g index within; [now inversion within|].
  apply inside_cons in within as (i & j & -> & range & within).
  cbn [map embed extend]. rewrite IH by exact within.
  assert (unchanged :
    parity (layout_of a) (embedded (layout_of a) i) = 1%Z /\
    source (layout_of a) (embedded (layout_of a) i) = i).
  { destruct a as [[] n L]; cbn -[Z.mul] in *.
    - lia.
    - destruct (Z.eqb_spec (i + 1) 0), (Z.leb_spec (i + 1) n); lia.
    - destruct (Z.ltb_spec i n); lia. }
  destruct unchanged as [-> ->]. ring.
Qed.

(** The basis functions span every vector. *)
Theorem filtered_identity axes g :
  valid_axes axes -> equal_on (shape_of axes) (filtered axes (fun _ => 1) g) g.
Proof.
  intros valid j within. rewrite <- (chain_of_extension axes (fun _ => 1)) by auto.
  rewrite chain_identity by (apply embed_inside; now rewrite shape_of_layouts).
  now apply extend_embed.
Qed.

Lemma extend_real axes : forall g, real_on (shape_of axes) g ->
  real_on (extended_shape (map layout_of axes)) (extend (map layout_of axes) g).
Proof.
  induction axes as [|a axes IH]; intros g real index within; [apply real; constructor|].
  apply inside_cons in within as (J & rest & -> & range & within). cbn [map extend].
  assert (cases : parity (layout_of a) J = 0%Z \/ (0 <= source (layout_of a) J < axis_points a)%Z).
  { destruct a as [[] n L]; cbn -[Z.mul] in *.
    - lia.
    - destruct (Z.eqb_spec J 0), (Z.leb_spec J n); lia.
    - destruct (Z.ltb_spec J n); lia. }
  destruct cases as [-> | bounds]; [now rewrite Cmult_0_l|].
  specialize (IH (fun j => g (source (layout_of a) J :: j))
                (fun j inner => real _ (Forall2_cons _ _ bounds inner)) rest within).
  unfold Im in *. cbn [Cmult RtoC fst snd]. rewrite IH. ring.
Qed.
