(** Quick forms of the values of a power-of-two FFT, and the way between them and [Symbolic]'s
    general ones. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lia Lra Uint63.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Numbers.Dyadic Numbers.Exponents Numbers.Enclosure Numbers.Roots
  Numbers.Polynomial Numbers.Number Numbers.ElementaryProof Numbers.Formula.
From Certgen Require Import Spectral.Coset Spectral.CosetProof Spectral.Symmetry Spectral.Form
  Spectral.Opaque Spectral.Symbolic Spectral.SymbolicProof Spectral.Phase Spectral.Harmonic.
Import ListNotations.

(** A complex number: 1, or a Fourier coefficient of a coset times a positive monomial. *)
Inductive base := One | Coefficient (l : level) (h : harmonic) (v : exponents) (q : Q).

Inductive quick :=
| General (v : symbolic)
| Zero
| Part (b : base) (a : int)     (** the real part of [b], turned by [a] *)
| Mean (b : base) (p q : int)   (** of two such parts, which is a cosine times one *)
| Offset (p q a : int).         (** [Mean One p q] plus [Part One a], as in a twiddle recurrence *)

Section Quick.
Context (P : plan) (step : int).
Notation g := (plan_grid P).

(** * To the general form *)

Fixpoint turned_terms (k v : exponents) (q : Q) (angles : list int) : option poly :=
  match angles with
  | [] => Some []
  | a :: rest =>
      do e <- exponent_of step a; do others <- turned_terms k v q rest;
      Some (Term k v e q :: others)
  end.

Definition piece_for (h : harmonic) (v : exponents) (q : Q) (angles : list int) : option piece :=
  do (c, k) <- coset_of step g h; do p <- turned_terms k v q angles; Some (Piece c (normalise P p)).

Definition as_piece (u : quick) : option (level * piece) :=
  match u with
  | Part (Coefficient l h v q) a => do p <- piece_for h v q [a]; Some (l, p)
  | _ => None
  end.

(** The general operations keep a real input's weights real, and so need not know that it is. *)
Definition normalising (l : level) : list symmetry :=
  match l, plan_real P with
  | OnInput, true => real_symmetry :: symmetries (input_signal P)
  | _, _ => symmetries (signal_at P l)
  end.

(** [share] times the sum of the parts at these angles. *)
Definition sum_of_parts (b : base) (share : Q) (angles : list int) : option symbolic :=
  match b with
  | One =>
      do p <- turned_terms [] [] ((1 # 2) * share) angles;
      Some (Known (whole (normalise P (p ++ map term_conj p))))
  | Coefficient l h v q =>
      do raw <- piece_for h v (share * q) angles;
      let p := symmetrise P g (normalising l) raw in
      Some (if is_zero (weights p) then zero else Linear l None [p])
  end.

Definition or_any (v : option symbolic) : symbolic :=
  match v with Some v => v | None => Opaque AnySign end.

Definition general (u : quick) : symbolic :=
  match u with
  | General v => v
  | Zero => zero
  | Part b a => or_any (sum_of_parts b 1 [a])
  | Mean b p q => or_any (sum_of_parts b (1 # 2) [p; q])
  | Offset p q a => or_any (sum_of_parts One (1 # 2) [p; q; a; a])
  end.

(** * From the general form *)

(** The weight as a positive size, with its sign in the angle. *)
Definition polar (w : Q) (a : int) : Q * int :=
  let q := reduce w in
  match Qnum q with
  | Zneg _ => ((- q)%Q, (a + half_turn)%uint63)
  | _ => (q, a)
  end.

Definition part_for (l : level) (c : coset) (t : term) : option quick :=
  do h <- harmonic_of step g c (mode t); do e <- phase_of step (angle t);
  let (q, a) := polar (weight t) e in Some (Part (Coefficient l h (powers t) q) a).

(** A cosine has two terms, and each symmetry that fixes a coset doubles those of a part. *)
Definition first_term_in_full (p : poly) : option term :=
  match p with
  | [t] => Some t
  | [t; _] => Some (with_weight t (2 * weight t))
  | [t; _; _; _] => Some (with_weight t (4 * weight t))
  | _ => None
  end.

Definition guess_angle (cosine : poly) : option int :=
  do t <- first_term_in_full cosine;
  match powers t, polar (weight t) 0 with
  | [], (1 # 1, sign) => do e <- phase_of step (angle t); Some (e + sign)%uint63
  | _, _ => None
  end.

Definition guess (v : symbolic) : option quick :=
  match v with
  | Known (Number [one; s; t] None) =>
      do a <- guess_angle [one]; do e <- guess_angle [s; t]; Some (Offset e e a)
  | Known (Number ((Term _ [] _ _ :: _) as p) None) => option_map (Part One) (guess_angle p)
  | Linear l None [Piece c p] =>
      match normalising l with [] => None | _ => do t <- first_term_in_full p; part_for l c t end
  | _ => None
  end.

Definition same_level (l m : level) : bool :=
  match l, m with OnInput, OnInput | OnSpectrum, OnSpectrum => true | _, _ => false end.

Definition same_value (u v : symbolic) : bool :=
  match u, v with
  | Known a, Known b => number_equal P a b
  | Linear l None [p], Linear m None [q] =>
      same_level l m && same_coset (support p) (support q) && equal (weights p) (weights q)
  | _, _ => false
  end.

Definition recognise (v : symbolic) : quick :=
  match match v with
        | Known (Number [] _) => Some Zero
        | Linear l None [Piece c [t]] => part_for l c t
        | _ => do u <- guess v; if same_value (general u) v then Some u else None
        end with
  | Some u => u
  | None => General v
  end.

(** * Meaning *)

Local Open Scope R_scope.
Context (parameters : list R) (X multiplier : vector).
Context (holds : plan_holds P parameters X multiplier) (is_first : is_first_phase P step).
Notation stands_for := (stands_for P parameters X multiplier).
Notation signal l := (vector_at_level P X multiplier l).
Notation piece_value l := (piece_value P parameters g (signal l)).
Let fits := plan_fits _ _ _ _ holds.

Definition coefficient_of (l : level) (h : harmonic) : C :=
  sum_over (grid_shape g) (fun j => Cmult (signal l j) (harmonic_at h j)).

Definition base_value (b : base) : C :=
  match b with
  | One => 1
  | Coefficient l h v q => Cmult (Q2R q * magnitude P parameters v)%R (coefficient_of l h)
  end.

Definition quickly_stands_for (u : quick) (x : R) : Prop :=
  match u with
  | General v => stands_for v x
  | Zero => x = 0
  | Part b a => x = part (base_value b) a
  | Mean b p q => x = (part (base_value b) p + part (base_value b) q) / 2
  | Offset p q a => x = (part 1 p + part 1 q) / 2 + part 1 a
  end.

Definition parts (z : C) : list int -> R := fold_right (fun a rest => part z a + rest) 0.

Lemma part_scaled (y : R) z a : part (Cmult y z) a = y * part z a.
Proof. unfold part, Re. simpl. ring. Qed.

Lemma parts_scaled (y : R) z angles : parts (Cmult y z) angles = y * parts z angles.
Proof. induction angles as [|a rest others]; simpl; rewrite ?part_scaled, ?others; ring. Qed.

Lemma term_is_part l c k h v e w a : harmonic_of step g c k = Some h -> root P e = spin a ->
  piece_value l (Piece c [Term k v e w]) = part (base_value (Coefficient l h v w)) a.
Proof.
  intros converted turned.
  unfold CosetProof.piece_value, weighted_sum, part, base_value, coefficient_of.
  f_equal. rewrite <- !sum_over_scale. apply sum_over_ext. intros j in_range.
  rewrite (harmonic_of_sound _ _ _ is_first _ _ _ _ fits in_range converted).
  cbn [support weights value]. unfold term_value. cbn [mode powers angle weight].
  rewrite turned, RtoC_mult. destruct (covers c j); cbn [only_if]; ring.
Qed.

Lemma piece_for_sound l h v q angles p : piece_for h v q angles = Some p ->
  piece_value l p = parts (base_value (Coefficient l h v q)) angles.
Proof.
  unfold piece_for. destruct (coset_of _ _ _) as [[c k]|] eqn:converted; [|discriminate].
  apply coset_of_sound in converted.
  destruct (turned_terms _ _ _ _) as [terms|] eqn:found; [|discriminate]. intros <-%Some_injective.
  rewrite piece_value_normalise. revert terms found.
  induction angles as [|a rest others]; intros terms; cbn [turned_terms parts fold_right].
  - intros [= <-]. now apply piece_value_zero.
  - destruct (exponent_of step a) as [e|] eqn:turned; [|discriminate].
    destruct (turned_terms _ _ _ rest) as [tail|]; [|discriminate]. intros [= <-].
    rewrite (piece_value_sum _ _ _ _ _ [Term k v e q] tail)
      by (intros; apply (value_app _ _ _ [_])).
    f_equal; [apply term_is_part; eauto using exponent_of_sound|now apply others].
Qed.

Lemma as_piece_sound u x l p :
  quickly_stands_for u x -> as_piece u = Some (l, p) -> piece_value l p = x.
Proof.
  destruct u as [| |[|m h v q] a| |]; try discriminate. intros ->. cbn [as_piece].
  destruct (piece_for _ _ _ _) eqn:found; [|discriminate]. intros [= <- <-].
  rewrite (piece_for_sound _ _ _ _ _ _ found). apply Rplus_0_r.
Qed.

Lemma cosines_sound w point angles : forall p, turned_terms [] [] w angles = Some p ->
  value P parameters point (p ++ map term_conj p) = 2 * Q2R w * parts 1 angles.
Proof.
  induction angles as [|a rest others]; intros p; cbn [turned_terms parts fold_right].
  - intros [= <-]. cbn. f_equal. ring.
  - destruct (exponent_of step a) as [e|] eqn:turned; [|discriminate].
    destruct (turned_terms _ _ _ rest) as [tail|]; [|discriminate]. intros [= <-].
    generalize (others _ eq_refl). fold (parts 1 rest). rewrite !value_app. cbn [map value].
    rewrite term_value_conj. unfold term_value, part. cbn [mode powers angle weight dot].
    rewrite (exponent_of_sound _ _ is_first _ _ turned), magnitude_nil, turn_0.
    destruct (spin a), (value _ _ _ tail), (value _ _ _ (map _ _)). intros [= real imaginary].
    complex_parts; lra.
Qed.

Lemma normalising_sound l : Forall (symmetric P parameters g (signal l)) (normalising l).
Proof.
  pose proof (proj1 (plan_knows _ _ _ _ holds l)) as known. unfold normalising.
  destruct l; [|assumption]. destruct (plan_real P) eqn:real; [|assumption].
  constructor; [now apply holds|assumption].
Qed.

Lemma piece_stands l p : stands_for (Linear l None [p]) (piece_value l p).
Proof. apply is_linear_whole. apply Rplus_0_r. Qed.

Lemma sum_of_parts_sound b share angles x : x = Q2R share * parts (base_value b) angles ->
  stands_for (or_any (sum_of_parts b share angles)) x.
Proof.
  intros ->. destruct b as [|l h v q]; cbn [sum_of_parts].
  - destruct (turned_terms _ _ _ _) as [p|] eqn:found; [|exact I]. apply whole_sound. intros point.
    rewrite value_normalise, (cosines_sound _ _ _ _ found), Q2R_mult, Q2R_make. f_equal.
    cbn [base_value]. lra.
  - destruct (piece_for _ _ _ _) as [raw|] eqn:found; [|exact I]. cbn [or_any].
    replace (_ * _) with (piece_value l (symmetrise P g (normalising l) raw)).
    + destruct (is_zero _) eqn:empty; [now apply zero_stands, piece_value_zero|apply piece_stands].
    + rewrite symmetrise_sound, (piece_for_sound _ _ _ _ _ _ found) by auto using normalising_sound.
      cbn [base_value]. rewrite !parts_scaled, Q2R_mult. ring.
Qed.

Theorem general_sound u x : quickly_stands_for u x -> stands_for (general u) x.
Proof.
  destruct u; cbn [general quickly_stands_for]; [easy|apply zero_stands|..];
    intros ->; apply sum_of_parts_sound; rewrite Q2R_make; simpl; lra.
Qed.

Lemma polar_sound w e l h v : let (q, a) := polar w e in
  part (base_value (Coefficient l h v q)) a = part (base_value (Coefficient l h v w)) e.
Proof.
  unfold polar.
  destruct (Qnum _); cbn [base_value]; rewrite !part_scaled, ?part_opposite, ?Q2R_opp, Q2R_reduce;
    ring.
Qed.

Lemma part_for_sound l c t u :
  part_for l c t = Some u -> quickly_stands_for u (piece_value l (Piece c [t])).
Proof.
  unfold part_for. destruct t as [k v e w]. cbn [mode powers angle weight].
  destruct (harmonic_of _ _ _ _) as [h|] eqn:converted; [|discriminate].
  destruct (phase_of step e) as [turned|] eqn:is_turned; [|discriminate].
  generalize (polar_sound w turned l h v). destruct (polar w turned). intros same [= <-].
  cbn [quickly_stands_for]. rewrite same. apply term_is_part; eauto using phase_of_sound.
Qed.

Lemma whole_form_value l f x :
  stands_for (Linear l None f) x -> x = form_value P g parameters (signal l) f.
Proof.
  intros (D & is_D & ->).
  rewrite <- (RtoC_inj _ _
                (same_divisor_sound _ _ None None _ _ eq_refl (divisor_is_none _ _) is_D)).
  ring.
Qed.

Lemma same_level_sound l m : same_level l m = true -> l = m.
Proof. now destruct l, m. Qed.

Lemma same_value_sound u v x y : stands_for u x -> stands_for v y -> same_value u v = true -> x = y.
Proof.
  destruct u as [a|l [|] [|p [|]]| |], v as [b|m [|] [|q [|]]| |]; try discriminate.
  - intros is_x is_y same. apply RtoC_inj. exact (number_equal_sound _ _ _ _ _ _ is_x is_y same).
  - intros ->%whole_form_value ->%whole_form_value
      [[<-%same_level_sound supports]%andb_prop same]%andb_prop.
    cbn [form_value]. f_equal. rewrite <- (piece_value_same_coset _ _ _ _ _ _ supports).
    destruct p as [c p]. rewrite (piece_value_scaled _ _ _ _ c (weights q) p 1); [apply Rmult_1_l|].
    intros point. rewrite Cmult_1_l. now apply equal_sound.
Qed.

Lemma guess_has_value v u : guess v = Some u -> exists x, quickly_stands_for u x.
Proof.
  destruct v as [[p [|]]|l [|] [|[c p] [|]]| |]; try discriminate; cbn [guess].
  - now destruct p as [|[? [|] ? ?] [|? [|? [|]]]].
  - destruct p as [|[? [|] ? ?] [|? [|? [|]]]]; repeat destruct (guess_angle _); try discriminate;
      intros [= <-]; now eexists.
  - destruct (normalising l); [discriminate|]. destruct (first_term_in_full p); [|discriminate].
    eauto using part_for_sound.
Qed.

Theorem recognise_sound v x : stands_for v x -> quickly_stands_for (recognise v) x.
Proof.
  intros is_x. unfold recognise. set (guessed := do u <- guess v; _).
  assert (confirmed : quickly_stands_for match guessed with Some u => u | None => General v end x).
  { unfold guessed. destruct (guess v) as [u|] eqn:found; [|exact is_x].
    destruct (same_value _ v) eqn:same; [|exact is_x].
    destruct (guess_has_value _ _ found) as [y is_y].
    now rewrite <- (same_value_sound _ _ _ _ (general_sound _ _ is_y) is_x same). }
  clearbody guessed. destruct v as [[[|] d]|l [|] [|[c [|t [|]]] [|]]| |]; try exact confirmed.
  - exact (real_zero _ _ _ _ is_x eq_refl).
  - destruct (part_for l c t) eqn:found; [|exact is_x]. rewrite (whole_form_value _ _ _ is_x).
    cbn [form_value]. rewrite Rplus_0_r. now apply part_for_sound.
Qed.

End Quick.
