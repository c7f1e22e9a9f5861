(** The functions of [Elementary] agree with exact execution. Not trusted. *)
From Coq Require Import ZArith QArith Qround Qreals Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Semantics C.Exact Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Eval.Domain Numbers.Dyadic Numbers.Exponents Numbers.Enclosure
  Numbers.Roots Numbers.Polynomial Numbers.Sign Numbers.Number Numbers.Elementary.
Import ListNotations.
Local Open Scope R_scope.

(** * Facts about reals *)

Lemma floor_unique z x : IZR z <= x < IZR z + 1 -> floor x = z.
Proof.
  intros range. unfold floor, Int_part.
  rewrite <- (tech_up x (z + 1)); [lia| |]; rewrite plus_IZR; lra.
Qed.

Lemma floor_Q2R q : floor (Q2R q) = Qfloor q.
Proof.
  apply floor_unique. rewrite <- plus_IZR, <- !Q2R_inject_Z.
  split; [apply Qle_Rle, Qfloor_le|apply Qlt_Rlt, Qlt_floor].
Qed.

Lemma if_nonnegative {A : Type} q (a b : A) :
  (if Rle_dec 0 (Q2R q) then a else b) = if Qle_bool 0 q then a else b.
Proof.
  destruct (Qle_bool_spec 0 q) as [sign|sign]; rewrite Q2R_0 in sign; now destruct (Rle_dec _ _).
Qed.

Lemma truncate_Q2R q : truncate (Q2R q) = Qtruncate q.
Proof. unfold truncate. now rewrite if_nonnegative, <- Q2R_opp, !floor_Q2R. Qed.

Lemma compare_reals_sign c x y : has_sign c (x - y) -> compare_reals x y = c.
Proof.
  unfold compare_reals. destruct c, (total_order_T x y) as [[|]|]; simpl; intros; auto; lra.
Qed.

Lemma provided_true {P : Prop} (decision : {P} + {~ P}) x : P -> provided decision x = Some x.
Proof. now destruct decision. Qed.

Lemma unless_zero_nonzero d x : d <> 0 -> unless_zero d x = Some x.
Proof. unfold unless_zero. now destruct (Req_EM_T d 0). Qed.

Lemma ln2_positive : 0 < ln 2.
Proof. pose proof ln_lt_2. lra. Qed.

Lemma exact_power_integer x k : (0 <= k)%Z \/ x <> 0 -> exact_power x (IZR k) = Some (powerRZ x k).
Proof.
  intros defined. unfold exact_power. rewrite (floor_unique k) by lra.
  destruct (Req_EM_T _ _); [|easy]. destruct (Rle_dec 0 (IZR k)) as [|negative]; [reflexivity|].
  apply unless_zero_nonzero. now destruct defined as [?%IZR_le|].
Qed.

Section Sound.
Context (rs : roots) (radicals : list radical) (parameters : list R).
Notation denotes := (denotes rs parameters).

Definition is_real (a : number) (x : R) : Prop := denotes a x.

(** * Arithmetic on real numbers *)

Lemma real_opp a x : is_real a x -> is_real (number_opp a) (- x).
Proof. unfold is_real. rewrite RtoC_opp. apply number_opp_sound. Qed.

Lemma real_add a b x y : is_real a x -> is_real b y -> is_real (number_add rs a b) (x + y).
Proof. unfold is_real. rewrite RtoC_plus. apply number_add_sound. Qed.

Lemma real_sub a b x y : is_real a x -> is_real b y -> is_real (number_sub rs a b) (x - y).
Proof. unfold is_real. rewrite RtoC_minus. apply number_sub_sound. Qed.

Lemma real_mul a b x y : is_real a x -> is_real b y -> is_real (number_mul rs a b) (x * y).
Proof. unfold is_real. rewrite RtoC_mult. apply number_mul_sound. Qed.

Lemma real_pow a x n : is_real a x -> is_real (number_pow rs a n) (x ^ n).
Proof. intros is_x. induction n; [apply of_Z_sound|now apply real_mul]. Qed.

Lemma real_inverse a x b : is_real a x -> number_inverse rs a = Some b -> x <> 0 /\ is_real b (/ x).
Proof.
  intros is_x [nonzero inverse]%(number_inverse_sound _ _ _ _ _ is_x).
  assert (x <> 0) by congruence. unfold is_real. now rewrite RtoC_inv.
Qed.

Lemma real_div a b x y c :
  is_real a x -> is_real b y -> number_div rs a b = Some c -> y <> 0 /\ is_real c (x / y).
Proof.
  intros is_x is_y [nonzero ratio]%(number_div_sound _ _ _ _ _ _ _ is_x is_y).
  assert (y <> 0) by congruence. unfold is_real. now rewrite RtoC_div.
Qed.

Lemma real_zero a x : is_real a x -> number_is_zero a = true -> x = 0.
Proof. intros is_x zero. now apply RtoC_inj, (number_is_zero_sound rs parameters a). Qed.

Lemma number_compare_sound a b x y c :
  is_real a x -> is_real b y -> number_compare rs a b = Some c -> has_sign c (x - y).
Proof. intros is_x is_y. now apply (number_sign_sound rs parameters), real_sub. Qed.

(** * Monomials *)

Lemma monomial_sound v q : is_real (whole (monomial v q)) (Q2R q * magnitude rs parameters v).
Proof. apply whole_sound. intros point. apply value_monomial. Qed.

Lemma magnitude_pi_power k : magnitude rs parameters [k] = powerRZ PI k.
Proof.
  rewrite powerRZ_Rpower by apply PI_RGT_0. unfold magnitude, Rpower. simpl. f_equal. ring.
Qed.

Lemma magnitude_pi : magnitude rs parameters [1%Z] = PI.
Proof. rewrite magnitude_pi_power. apply powerRZ_1. Qed.

Lemma pi_times_sound q x : x = Q2R q * PI -> is_real (pi_times q) x.
Proof. intros ->. rewrite <- magnitude_pi. apply monomial_sound. Qed.

Lemma ln2_times_sound q : is_real (ln2_times q) (Q2R q * ln 2).
Proof.
  replace (ln 2) with (magnitude rs parameters [0; 1]%Z); [apply monomial_sound|].
  rewrite <- (exp_ln _ ln2_positive). unfold magnitude. simpl. f_equal. ring.
Qed.

Lemma coefficient_sound v a z q :
  denotes a z -> coefficient v a = Some q -> z = Q2R q * magnitude rs parameters v.
Proof.
  intros is_z. destruct a as [[|[[|] u [| |] w] [|]] d]; try easy; cbn [coefficient].
  - intros [= <-]. rewrite Q2R_0, Rmult_0_l. now apply (number_is_zero_sound _ _ _ _ is_z).
  - destruct d; [easy|]. unfold veqb. destruct (vcompare u v) eqn:same; try easy. intros [= <-].
    rewrite <- (whole_inverse _ _ _ _ is_z []). cbn [value]. unfold term_value, magnitude.
    cbn [weight powers angle mode dot].
    rewrite root_0, turn_0, (dot_vcompare _ _ _ same), RtoC_mult. ring.
Qed.

Lemma as_rational_sound a x q : is_real a x -> as_rational a = Some q -> x = Q2R q.
Proof.
  intros is_x ->%(coefficient_sound _ _ _ _ is_x)%RtoC_inj. rewrite magnitude_nil. ring.
Qed.

Lemma as_integer_sound a x z : is_real a x -> as_integer a = Some z -> x = IZR z.
Proof.
  intros is_x. unfold as_integer. destruct (as_rational a) as [q|] eqn:rational; [|easy].
  destruct (Qeq_bool _ _) eqn:same; [|easy]. intros <-%Some_injective.
  rewrite (as_rational_sound _ _ _ is_x rational), <- Q2R_inject_Z. now apply Qeq_eqR, Qeq_bool_eq.
Qed.

Lemma exact_log2_sound a x k : is_real a x -> exact_log2 a = Some k -> 0 < x /\ ln x = IZR k * ln 2.
Proof.
  intros is_x. unfold exact_log2. destruct (as_integer a) as [z|] eqn:integer; [|easy].
  destruct (Z.eqb_spec (2 ^ Z.log2 z) z) as [power|]; [|easy]. intros <-%Some_injective.
  rewrite (as_integer_sound _ _ _ is_x integer). pose proof (Z.log2_nonneg z).
  replace (IZR z) with (2 ^ Z.to_nat (Z.log2 z)) by (now rewrite pow_IZR, Z2Nat.id, power).
  split; [apply pow_lt; lra|]. now rewrite ln_pow, INR_IZR_INZ, Z2Nat.id by (assumption || lra).
Qed.

(** * Cosines and square roots *)

Lemma cos_pi_sound q a : cos_pi rs q = Some a -> is_real a (cos (Q2R q * PI)).
Proof.
  unfold cos_pi. destruct (exact_div _ _) as [e|] eqn:divided; [|easy].
  apply exact_div_sound in divided.
  intros <-%Some_injective. apply whole_sound. intros point. rewrite value_normalise.
  cbn [value]. rewrite term_value_conj. unfold term_value. cbn [weight powers angle mode dot].
  rewrite (root_fraction rs e (Qnum q) (2 * Zpos (Qden q))) by (unfold half, order in *; nia).
  rewrite turn_0, magnitude_nil, Q2R_make, mult_IZR. unfold turn.
  replace (2 * PI * _) with (Q2R q * PI) by (unfold Q2R; field; now apply not_0_IZR).
  complex_parts; field.
Qed.

Lemma number_cos_sound a z b : denotes a z -> number_cos rs a = Some b -> is_real b (cos (Re z)).
Proof.
  intros is_z. unfold number_cos. destruct (coefficient _ a) as [q|] eqn:multiple; [|easy].
  rewrite (coefficient_sound _ _ _ _ is_z multiple), magnitude_pi. apply cos_pi_sound.
Qed.

Lemma number_sin_sound a z b : denotes a z -> number_sin rs a = Some b -> is_real b (sin (Re z)).
Proof.
  intros is_z. unfold number_sin. destruct (coefficient _ a) as [q|] eqn:multiple; [|easy].
  rewrite (coefficient_sound _ _ _ _ is_z multiple), magnitude_pi, <- cos_shift.
  replace (PI / 2 - _) with (Q2R ((1 # 2) - q) * PI) by (push_Q2R; simpl; field).
  apply cos_pi_sound.
Qed.

Definition is_root (a b : number) : Prop :=
  exists x, 0 <= x /\ is_real b x /\ number_equal rs (number_mul rs b b) a = true.

Lemma try_radicals_sound a candidates b :
  first_some (try_radical rs a) candidates = Some b -> is_root a b.
Proof.
  intros [[q v turns] tried]%first_some_sound. revert tried. unfold try_radical.
  cbn [factor radical_powers half_turns].
  destruct (Qle_bool_spec 0 q) as [sign|], (Qle_bool_spec 0 turns) as [low|],
    (Qle_bool_spec turns (1 # 2)) as [high|]; try easy.
  cbn [andb].
  destruct (cos_pi rs turns) as [cosine|] eqn:is_cosine; [|easy]. apply cos_pi_sound in is_cosine.
  pose proof (real_mul _ _ _ _ (monomial_sound v q) is_cosine) as candidate.
  destruct (number_equal _ _ _) eqn:square; [|easy]. intros <-%Some_injective.
  eexists. split; [|split; eassumption].
  rewrite Q2R_0 in *. rewrite Q2R_make in high. pose proof PI_RGT_0.
  pose proof (magnitude_positive rs parameters v). apply Rmult_le_pos; [|apply cos_ge_0]; nra.
Qed.

Lemma prime_root_real p : forall b, prime_root rs p = Some b -> exists x, is_real b x.
Proof.
  unfold prime_root. induction (tabulate _ _) as [|t rest IH]; intros b; cbn [fold_right].
  - intros <-%Some_injective. eexists. apply of_Z_sound.
  - destruct (fold_right _ _ rest) as [sum|]; [|easy]. destruct (IH sum eq_refl) as [x is_x].
    destruct (cos_pi rs _) eqn:cosine; [|easy]. intros <-%Some_injective.
    eauto using real_add, cos_pi_sound.
Qed.

Lemma root_with_primes_real primes :
  forall a b, root_with_primes rs primes a = Some b -> exists x, is_real b x.
Proof.
  induction primes as [|p others IH]; intros a b; cbn [root_with_primes];
    destruct (first_some _ _) eqn:plain; try discriminate.
  1, 2: intros <-%Some_injective; apply try_radicals_sound in plain as (x & _ & is_x & _); eauto.
  destruct (root_with_primes rs others a) eqn:without; [intros <-%Some_injective; eauto|].
  destruct (root_with_primes rs others (number_mul _ _ _)) eqn:rest; [|easy].
  destruct (prime_root rs p) eqn:root; [|easy]. intros <-%Some_injective.
  destruct (IH _ _ rest), (prime_root_real _ _ root). eauto using real_mul.
Qed.

Lemma number_sqrt_sound a z b :
  denotes a z -> number_sqrt rs radicals a = Some b -> 0 <= Re z /\ is_real b (sqrt (Re z)).
Proof.
  intros is_z found. assert (is_root a b) as (x & sign & is_x & square).
  { revert found. unfold number_sqrt. destruct (first_some _ _) eqn:tried.
    - intros <-%Some_injective. now apply try_radicals_sound in tried.
    - destruct (root_with_primes _ _ a) as [candidate|] eqn:guessed; [|easy].
      apply root_with_primes_real in guessed as [x is_x].
      destruct (number_equal _ _ _) eqn:square, (number_sign rs candidate) as [[]|] eqn:sign;
        try discriminate.
      intros <-%Some_injective. exists x. split; [|now split].
      apply Rlt_le, (number_sign_sound _ _ _ _ _ is_x sign). }
  rewrite <- (number_equal_sound _ _ _ _ _ _ (real_mul _ _ _ _ is_x is_x) is_z square).
  cbn [Re RtoC fst]. split; [apply Rle_0_sqr|]. now rewrite sqrt_square.
Qed.

Lemma number_of_constant_sound c a :
  number_of_constant rs radicals c = Some a -> is_real a (constant_value c).
Proof.
  destruct c as [q|q k|q radicand|q]; cbn [number_of_constant constant_value].
  - intros <-%Some_injective. apply of_Q_sound.
  - intros <-%Some_injective. rewrite <- magnitude_pi_power. unfold magnitude.
    rewrite <- dot_cons_trimmed. apply monomial_sound.
  - destruct (number_sqrt _ _ _) eqn:rooted; [|easy]. intros <-%Some_injective.
    apply real_mul; [apply of_Q_sound|]. apply (number_sqrt_sound _ _ _ (of_Q_sound _ _ _) rooted).
  - apply cos_pi_sound.
Qed.

(** * math.h *)

Lemma on_rational_sound f a x (result : option R) :
  is_real a x -> (forall q, x = Q2R q -> result = Some (IZR (f q))) ->
  simulates is_real (on_rational f a) result.
Proof.
  intros is_x agrees. unfold on_rational. destruct (as_rational a) as [q|] eqn:rational; [|easy].
  rewrite (agrees q) by now apply (as_rational_sound a). apply simulates_some, of_Z_sound.
Qed.

Lemma at_units_sound minus zero plus (f : R -> option R) a x :
  is_real a x -> f (-1) = Some (Q2R minus * PI) -> f 0 = Some (Q2R zero * PI) ->
  f 1 = Some (Q2R plus * PI) ->
  simulates is_real (at_units minus zero plus a) (f x).
Proof.
  intros is_x at_minus at_zero at_plus. unfold at_units.
  destruct (as_integer a) as [z|] eqn:integer; [|easy].
  rewrite (as_integer_sound _ _ _ is_x integer).
  destruct z as [|[]|[]]; try easy; eexists; (split; [eassumption|now apply pi_times_sound]).
Qed.

Lemma number_atan_sound a x : is_real a x -> simulates is_real (number_atan a) (Some (atan x)).
Proof.
  intros is_x.
  apply (at_units_sound _ _ _ (fun x => Some (atan x))); [assumption|..]; change (-1) with (- (1));
    rewrite ?atan_opp, ?atan_0, ?atan_1; push_Q2R; f_equal; lra.
Qed.

Theorem number_unary_sound f a x :
  is_real a x -> simulates is_real (number_unary rs radicals f a) (exact_unary f x).
Proof.
  intros is_x. destruct f; cbn [number_unary exact_unary]; try exact I.
  - now apply simulates_some, real_opp.
  - now apply simulates_some.
  - destruct (number_sign rs a) as [c|] eqn:sign; [|easy]. apply simulates_some.
    apply (number_sign_sound _ _ _ _ _ is_x) in sign.
    destruct c; simpl in sign; [rewrite Rabs_pos_eq|rewrite Rabs_left|rewrite Rabs_pos_eq];
      auto using real_opp; lra.
  - destruct (number_sqrt _ _ _) eqn:rooted; [|easy].
    destruct (number_sqrt_sound _ _ _ is_x rooted). rewrite provided_true by assumption.
    now apply simulates_some.
  - destruct (number_sin rs a) eqn:sine; [|easy].
    apply simulates_some, (number_sin_sound _ _ _ is_x sine).
  - destruct (number_cos rs a) eqn:cosine; [|easy].
    apply simulates_some, (number_cos_sound _ _ _ is_x cosine).
  - destruct (number_sin rs a) eqn:sine; [|easy]. destruct (number_cos rs a) eqn:cosine; [|easy].
    destruct (number_div _ _ _) eqn:ratio; [|easy].
    destruct (real_div _ _ _ _ _ (number_sin_sound _ _ _ is_x sine)
                (number_cos_sound _ _ _ is_x cosine) ratio).
    rewrite unless_zero_nonzero by assumption. now apply simulates_some.
  - apply (at_units_sound _ _ _ (exact_unary Fasin)); [assumption|..]; cbn [exact_unary];
      rewrite provided_true by (apply Rabs_le; lra);
      change (-1) with (- (1)); rewrite ?asin_opp, ?asin_0, ?asin_1; push_Q2R; f_equal; lra.
  - apply (at_units_sound _ _ _ (exact_unary Facos)); [assumption|..]; cbn [exact_unary];
      rewrite provided_true by (apply Rabs_le; lra);
      change (-1) with (- (1)); rewrite ?acos_opp, ?acos_0, ?acos_1; push_Q2R; f_equal; lra.
  - now apply number_atan_sound.
  - destruct (number_is_zero a) eqn:zero; [|easy]. rewrite (real_zero _ _ is_x zero), sinh_0.
    apply simulates_some, of_Z_sound.
  - destruct (number_is_zero a) eqn:zero; [|easy]. rewrite (real_zero _ _ is_x zero), cosh_0.
    apply simulates_some, of_Z_sound.
  - destruct (number_is_zero a) eqn:zero; [|easy]. rewrite (real_zero _ _ is_x zero), exp_0.
    apply simulates_some, of_Z_sound.
  - destruct (exact_log2 a) eqn:power; [|easy].
    destruct (exact_log2_sound _ _ _ is_x power) as [? ->].
    rewrite provided_true, <- Q2R_inject_Z by assumption. apply simulates_some, ln2_times_sound.
  - destruct (exact_log2 a) as [k|] eqn:power; [|easy].
    destruct (exact_log2_sound _ _ _ is_x power) as [? ->]. pose proof ln2_positive.
    rewrite provided_true by assumption. replace (_ / ln 2) with (IZR k) by (field; lra).
    apply simulates_some, of_Z_sound.
  - apply (on_rational_sound _ _ x); [assumption|]. intros q ->. now rewrite floor_Q2R.
  - apply (on_rational_sound _ _ x); [assumption|]. intros q ->.
    now rewrite <- Q2R_opp, floor_Q2R, <- opp_IZR.
  - apply (on_rational_sound _ _ x); [assumption|]. intros q ->.
    rewrite if_nonnegative, <- truncate_Q2R. do 3 f_equal. destruct (Qle_bool 0 q); push_Q2R; lra.
  - apply (on_rational_sound _ _ x); [assumption|]. intros q ->. now rewrite truncate_Q2R.
Qed.

Lemma number_power_sound a x k :
  is_real a x -> simulates is_real (number_power rs a k) (exact_power x (IZR k)).
Proof.
  intros is_x. unfold number_power. destruct (Z.leb_spec 0 k) as [sign|sign].
  - rewrite exact_power_integer by auto. rewrite <- (Z2Nat.id k) at 2 by assumption.
    rewrite <- pow_powerRZ. now apply simulates_some, real_pow.
  - destruct (number_inverse rs a) eqn:inverted; [|easy].
    destruct (real_inverse _ _ _ is_x inverted).
    rewrite exact_power_integer by auto. destruct k as [| |k]; try easy.
    cbn [powerRZ]. rewrite <- pow_inv. now apply simulates_some, real_pow.
Qed.

Lemma number_atan2_sound a b y x :
  is_real a y -> is_real b x -> simulates is_real (number_atan2 rs a b) (exact_atan2 y x).
Proof.
  intros is_y is_x. unfold number_atan2, exact_atan2.
  assert (signed : forall n v c, is_real n v -> number_sign rs n = Some c -> compare_reals v 0 = c).
  { intros n v c is_v sign. apply compare_reals_sign. rewrite Rminus_0_r.
    now apply (number_sign_sound rs parameters n). }
  destruct (number_sign rs b) as [c|] eqn:sign_x; [|easy]. rewrite (signed _ _ _ is_x sign_x).
  destruct c.
  - destruct (number_sign rs a) as [[]|] eqn:sign_y; try easy. rewrite (signed _ _ _ is_y sign_y).
    apply simulates_some, pi_times_sound. push_Q2R. lra.
  - destruct (number_sign rs a) as [[]|] eqn:sign_y; try easy. rewrite (signed _ _ _ is_y sign_y).
    apply simulates_some, pi_times_sound. rewrite (number_sign_sound _ _ _ _ _ is_y sign_y : y = 0).
    unfold Rdiv. rewrite Rmult_0_l, atan_0, Q2R_1. lra.
  - destruct (number_div rs a b) eqn:slope; [|easy].
    apply number_atan_sound, (real_div _ _ _ _ _ is_y is_x slope).
Qed.

Theorem number_binary_sound op a b x y : is_real a x -> is_real b y ->
  simulates is_real (number_binary rs radicals op a b) (exact_binary op x y).
Proof.
  intros is_x is_y. destruct op; cbn [number_binary exact_binary].
  - now apply simulates_some, real_add.
  - now apply simulates_some, real_sub.
  - now apply simulates_some, real_mul.
  - destruct (number_div rs a b) eqn:ratio; [|easy]. destruct (real_div _ _ _ _ _ is_x is_y ratio).
    rewrite unless_zero_nonzero by assumption. now apply simulates_some.
  - destruct (as_integer b) eqn:integer; [|easy]. rewrite (as_integer_sound _ _ _ is_y integer).
    now apply number_power_sound.
  - now apply number_atan2_sound.
  - destruct (number_compare rs a b) as [c|] eqn:sign; [|easy]. apply simulates_some.
    apply (number_compare_sound _ _ _ _ _ is_x is_y) in sign.
    destruct c; simpl in sign; [rewrite Rmin_left..|rewrite Rmin_right]; assumption || lra.
  - destruct (number_compare rs a b) as [c|] eqn:sign; [|easy]. apply simulates_some.
    apply (number_compare_sound _ _ _ _ _ is_x is_y) in sign.
    destruct c; simpl in sign; [rewrite Rmax_right..|rewrite Rmax_left]; assumption || lra.
  - destruct (number_sqrt _ _ _) eqn:rooted; [|easy]. apply simulates_some.
    refine (proj2 (number_sqrt_sound _ (RtoC (x * x + y * y)) _ _ rooted)).
    apply real_add; now apply real_mul.
  - destruct (number_div rs a b) as [ratio|] eqn:divided; [|easy].
    destruct (real_div _ _ _ _ _ is_x is_y divided) as [nonzero is_ratio]. unfold on_rational.
    destruct (as_rational ratio) as [q|] eqn:rational; [|easy].
    rewrite unless_zero_nonzero, (as_rational_sound _ _ _ is_ratio rational), truncate_Q2R
      by assumption.
    apply simulates_some, real_sub, real_mul, of_Z_sound; assumption.
Qed.

End Sound.
