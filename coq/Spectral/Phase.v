(** Angles as primitive integers. A full turn is [2^63], so they wrap round as angles do, and
    there is no overflow to rule out. Not trusted. *)
From Coq Require Import ZArith Reals Bool Lia Lra Uint63.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Turn Numbers.Primitive Numbers.Roots.
Local Open Scope R_scope.
Local Open Scope C_scope.

Definition half_turn : int := 4611686018427387904%uint63.

Definition spin_by (z : Z) : C := turn (IZR z / IZR wB).

Definition spin (a : int) : C := spin_by (to_Z a).

Lemma wB_nonzero : IZR wB <> 0%R.
Proof. now apply not_0_IZR. Qed.

Lemma spin_by_plus y z : spin_by (y + z) = spin_by y * spin_by z.
Proof. unfold spin_by. now rewrite plus_IZR, Rdiv_plus_distr, turn_plus. Qed.

Lemma spin_by_laps laps y z : (y = z + laps * wB)%Z -> spin_by y = spin_by z.
Proof.
  intros ->. apply (turn_congruent laps). rewrite plus_IZR, mult_IZR. field. apply wB_nonzero.
Qed.

Lemma spin_by_wrapped z i : spin_by (z mod wB * i) = spin_by (z * i).
Proof. apply (spin_by_laps (- (z / wB) * i)). rewrite Z.mod_eq by easy. ring. Qed.

Lemma spin_by_mod z : spin_by (z mod wB) = spin_by z.
Proof. now apply turn_mod. Qed.

Lemma spin_0 : spin 0 = 1.
Proof. unfold spin, spin_by, Rdiv. rewrite to_Z_0, Rmult_0_l. apply turn_0. Qed.

Lemma spin_half : spin half_turn = - (1).
Proof.
  rewrite <- turn_half. unfold spin, spin_by. f_equal.
  change wB with (2 * to_Z half_turn)%Z. rewrite mult_IZR. field. now apply not_0_IZR.
Qed.

Lemma spin_plus a b : spin (a + b) = spin a * spin b.
Proof. unfold spin. now rewrite add_spec, spin_by_mod, spin_by_plus. Qed.

Lemma spin_minus a b : spin (a - b) = spin a * Cconj (spin b).
Proof.
  unfold spin. rewrite sub_spec, spin_by_mod, <- Z.add_opp_r, spin_by_plus. f_equal.
  unfold spin_by. now rewrite opp_IZR, Ropp_div, turn_opp.
Qed.

Lemma spin_times a b : spin (a * b) = spin_by (to_Z a * to_Z b).
Proof. unfold spin. now rewrite mul_spec, spin_by_mod. Qed.

Lemma spin_unit a : spin a * Cconj (spin a) = 1.
Proof. unfold spin, spin_by. rewrite <- turn_opp. apply turn_inverse. Qed.

(** * Roots of unity whose order is a power of two *)

(** The angle of the first root, or 0 if it has none. *)
Definition first_phase (rs : roots) : int :=
  let step := of_Z (wB / order rs) in if (order rs * to_Z step =? wB)%Z then step else 0%uint63.

Definition is_first_phase (rs : roots) (step : int) : Prop :=
  (step =? 0)%uint63 = false -> (order rs * to_Z step = wB)%Z.

Lemma first_phase_sound rs : is_first_phase rs (first_phase rs).
Proof.
  unfold is_first_phase, first_phase. destruct (_ =? wB)%Z eqn:whole; [|easy].
  intros _. now apply Z.eqb_eq.
Qed.

Section Roots.
Context (step : int).

Definition phase_of (e : Z) : option int :=
  if (step =? 0)%uint63 then None else Some (of_Z e * step)%uint63.

Definition exponent_of (a : int) : option Z :=
  let e := unsigned (a / step) in do b <- phase_of e; if (a =? b)%uint63 then Some e else None.

Context (rs : roots) (is_first : is_first_phase rs step).

Lemma phase_of_multiples e a i : phase_of e = Some a -> spin_by (to_Z a * i) = root rs (e * i).
Proof.
  unfold phase_of. red in is_first. destruct (step =? 0)%uint63; [discriminate|]. intros [= <-].
  rewrite mul_spec, spin_by_wrapped, of_Z_spec, <- Z.mul_assoc, spin_by_wrapped. symmetry.
  apply root_fraction; [easy|]. rewrite <- is_first by reflexivity. ring.
Qed.

Lemma phase_of_sound e a : phase_of e = Some a -> root rs e = spin a.
Proof. intros same%(phase_of_multiples _ _ 1). now rewrite !Z.mul_1_r in same. Qed.

Lemma exponent_of_sound a e : exponent_of a = Some e -> root rs e = spin a.
Proof.
  unfold exponent_of. destruct (phase_of _) as [b|] eqn:back; [|discriminate].
  destruct (a =? b)%uint63 eqn:same; [|discriminate]. intros [= <-].
  rewrite (eqb_correct _ _ same) at 2. now apply phase_of_sound.
Qed.

End Roots.

(** * Rotations *)

(** For [z] and the angles [p] and [q], the mean of [Re (spin p * z)] and [Re (spin q * z)] is a
    cosine times a part of [z]. Two such products add up to one part when they make a rotation.
    If [z] is real, an angle's sign does not matter. *)
Definition same_part (real : bool) (a b : int) : bool :=
  if (a =? b)%uint63 then true else if real then (a =? 0 - b)%uint63 else false.

Definition doubles_and_cancels (real : bool) (p q r s : int) : bool :=
  if same_part real p r then same_part real q (s + half_turn)
  else if same_part real p s then same_part real q (r + half_turn) else false.

Definition rotation (real : bool) (p q r s : int) : option int :=
  if doubles_and_cancels real p q r s then Some p
  else if doubles_and_cancels real q p r s then Some q else None.

Definition part (z : C) (a : int) : R := Re (spin a * z).

Lemma part_opposite z a : part z (a + half_turn) = (- part z a)%R.
Proof. unfold part. rewrite spin_plus, spin_half. unfold Re. destruct (spin a). simpl. ring. Qed.

Lemma part_times_cosine z a e :
  (part 1 e * part z a = (part z (a + e) + part z (a - e)) / 2)%R.
Proof.
  unfold part. rewrite spin_plus, spin_minus. unfold Re. destruct (spin a), (spin e). simpl. field.
Qed.

Lemma part_of_one_zero a : (a + a)%uint63 = half_turn -> part 1 a = 0%R.
Proof.
  intros doubled. pose proof (spin_plus a a) as square. rewrite doubled, spin_half in square.
  pose proof (spin_unit a) as unit. unfold part, Re. destruct (spin a) as [c s].
  injection square as square _. injection unit as unit _. simpl. nra.
Qed.

Section Rotation.
Context (real : bool) (z : C) (is_real : real = true -> Im z = 0%R).

Lemma same_part_sound a b : same_part real a b = true -> part z a = part z b.
Proof.
  unfold same_part. destruct (a =? b)%uint63 eqn:same; [now rewrite (eqb_correct _ _ same)|].
  destruct real; [|discriminate]. intros ->%eqb_correct. unfold part. rewrite spin_minus, spin_0.
  unfold Re, Im in *. destruct (spin b). simpl. rewrite is_real by reflexivity. ring.
Qed.

Lemma doubles_and_cancels_sound p q r s : doubles_and_cancels real p q r s = true ->
  ((part z p + part z q) / 2 + (part z r + part z s) / 2 = part z p)%R.
Proof.
  unfold doubles_and_cancels.
  destruct (same_part real p r) eqn:doubles;
    [|clear doubles; destruct (same_part real p s) eqn:doubles];
    try discriminate; intros ->%same_part_sound;
    rewrite part_opposite, (same_part_sound _ _ doubles); lra.
Qed.

Theorem rotation_sound p q r s a : rotation real p q r s = Some a ->
  ((part z p + part z q) / 2 + (part z r + part z s) / 2 = part z a)%R.
Proof.
  unfold rotation. destruct (doubles_and_cancels real p q r s) eqn:first.
  - intros [= <-]. now apply doubles_and_cancels_sound.
  - destruct (doubles_and_cancels real q p r s) eqn:second; [|discriminate]. intros [= <-].
    apply doubles_and_cancels_sound in second. lra.
Qed.

End Rotation.
