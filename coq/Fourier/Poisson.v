(** What [solves] says of the periodic Poisson equation, with nothing left implicit:
    [U'' = G - mean g] everywhere, and [U] is periodic with mean zero. Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Hierarchy Derive RInt RInt_analysis Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Spec.Vectors.
From Certgen Require Import Fourier.Sums Fourier.Waves Fourier.Modes Fourier.Extension
  Fourier.Solution Fourier.Order Fourier.Uniqueness Fourier.Laplacian Fourier.BasisChange.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

(** The real and imaginary parts of [U] integrate to zero over [0, L]. *)
Definition has_mean_zero (L : R) (U : field) : Prop :=
  forall part, part = Re \/ part = Im ->
    is_RInt (fun t => part (U (moved 0 t (fun _ => 0%R)))) 0%R L 0%R.

Lemma derivative_along_line s h part t :
  part = Re \/ part = Im ->
  let at_ t := moved 0 t (fun _ => 0%R) in
  is_derive (fun t => part (total s (fun f => h f * wave f (at_ t)))) t
    (part (total s (fun f => h f * slope 0 f * wave f (at_ t)))).
Proof.
  intros parts at_. destruct (partial_series 0 s h (at_ t)) as [real imaginary].
  assert (centred :
    is_derive (fun d => part (total s (fun f => h f * wave f (moved 0 d (at_ t))))) (t - t)%R
      (part (total s (fun f => h f * slope 0 f * wave f (at_ t)))))
    by (rewrite Rminus_diag_eq by reflexivity; now destruct parts as [-> | ->]).
  apply is_derive_Reals in centred.
  apply (derivable_pt_lim_comp (fun y => y - t)%R _ t _ _
           (derivable_pt_lim_minus _ _ t _ _ (derivable_pt_lim_id t) (derivable_pt_lim_const t t)))
    in centred.
  rewrite Rminus_0_r, Rmult_1_r in centred. apply is_derive_Reals in centred.
  eapply is_derive_ext; [|exact centred]. intros y. unfold comp. f_equal. apply total_ext. intros f.
  f_equal. apply wave_ext. intros [|i]; unfold at_, moved; simpl; ring.
Qed.

Section Poisson.
Context (n : Z) (L : R) (size : (0 < n)%Z) (long : 0 < L).
Let axes := [Axis Periodic n L].
Let second : operator := [(1%R, [2%nat])].
Let plain : operator := [(1%R, [0%nat])].

Let valid : valid_axes axes.
Proof. repeat constructor; [exact size | simpl; lra]. Qed.

Lemma curvature_of_ratio f : length f = 1%nat ->
  ratio second plain f * path_symbol [0; 0]%nat f = if Req_EM_T (squared_norm f) 0 then 0 else 1.
Proof.
  destruct f as [|first [|]]; try discriminate. intros _.
  assert (value : symbol second [first] = (- squared_norm [first])%R) by (complex_parts; ring).
  replace (path_symbol _ _) with (symbol second [first]) by (simpl; ring).
  destruct (Req_EM_T _ _) as [zero|nonzero]; [rewrite value, zero, Ropp_0; ring|].
  unfold ratio. replace (symbol plain _) with (RtoC 1) by (simpl; ring). field. rewrite value.
  apply RtoC_nonzero. lra.
Qed.

Lemma constant_part g s x : combines axes (coefficient axes g) s ->
  total s (fun f => (if Req_EM_T (squared_norm f) 0 then 1 else 0) * wave f x) = mean [n] g.
Proof.
  intros combination. pose (flat f := if Req_EM_T (squared_norm f) 0 then RtoC 1 else RtoC 0).
  assert (origin : inside [n] [0%Z]) by (repeat constructor; lia).
  transitivity (total s (fun f => flat f * wave f (grid_point axes [0%Z]))).
  - apply (total_ext_on _ _ _ _ _ (proj1 combination)). intros [|first [|]]; try discriminate.
    intros _ _. unfold flat.
    destruct (Req_EM_T _ _) as [zero|]; [|ring]. simpl in *. pose proof PI_RGT_0.
    replace first with 0%R by (assert (2 * PI * first = 0)%R; nra). now rewrite !Rmult_0_l.
  - rewrite (combination_at_grid axes g s flat _ valid combination) by now simpl.
    rewrite (filtered_ext _ _ (fun k => if is_constant (map layout_of axes) k then 1 else 0)).
    + now apply (filtered_constant axes).
    + intros k within.
      rewrite (alias_mean_of_norm axes k _ (fun x => if Req_EM_T x 0 then 1 else 0)) by easy.
      destruct (eigenvalue_near axes valid k within) as (_ & _ & gap & vanishes).
      pose proof (eigenvalue_sign axes valid k within).
      destruct (is_constant _ k), (Req_EM_T _ _); (reflexivity || tauto || lra).
Qed.

Theorem periodic_poisson g u :
  solves second plain axes g u ->
  exists G U : field,
    interpolates axes G g /\ samples axes U u /\
    partials [0; 0]%nat U (fun x => G x - mean [n] g) /\ (forall x, U (moved 0 L x) = U x) /\
    has_mean_zero L U.
Proof.
  intros (U & solved & sampled).
  destruct (combination_exists axes (coefficient axes g)) as [s combination].
  pose proof (solution_unique _ _ _ _ _ s valid solved combination) as value.
  assert (repeats : forall r x,
    total s (fun f => r f * wave f (moved 0 L x)) = total s (fun f => r f * wave f x)).
  { intros r.
    refine (combination_meets_boundaries axes _ s r _ valid combination _ (fun _ => eq_refl) 0%nat _
              eq_refl).
    now simpl. }
  exists (field_of s), (field_of U). split; [now apply (combination_interpolates _ _ s)|].
  split; [exact sampled|].
  split; [|split].
  - apply (partials_series _ s (ratio second plain)); [intros x; apply value|]. intros x.
    rewrite <- (constant_part g s x combination). unfold field_of, Cminus.
    replace (- total _ _)
      with (- (1) * total s (fun f => (if Req_EM_T (squared_norm f) 0 then 1 else 0) * wave f x))
      by ring.
    rewrite Cplus_comm, <- total_linear. apply (total_ext_on _ _ _ _ _ (proj1 combination)).
    intros f one _.
    rewrite curvature_of_ratio by exact one. destruct (Req_EM_T _ _); ring.
  - intros x. unfold field_of. rewrite !value. apply repeats.
  - intros part parts. pose (primitive f := ratio second plain f / slope 0 f).
    pose (V t := part (total s (fun f => primitive f * wave f (moved 0 t (fun _ => 0%R))))).
    apply (is_RInt_ext (fun t =>
      part (total s (fun f => primitive f * slope 0 f * wave f (moved 0 t (fun _ => 0%R)))))).
    + intros t _. f_equal. unfold field_of. rewrite value. apply total_ext. intros f. f_equal.
      unfold primitive.
      destruct (Ceq_dec (slope 0 f) 0) as [zero|nonzero]; [|now field].
      rewrite ratio_dropped; [unfold Cdiv; ring | simpl; rewrite zero; ring].
    + assert (closed : minus (V L) (V 0%R) = 0%R).
      { apply Rminus_diag_eq. unfold V. rewrite repeats. f_equal. apply total_ext. intros f.
        f_equal.
        apply wave_ext. intros [|i]; unfold moved; simpl; ring. }
      match goal with |- is_RInt ?f ?a ?b _ =>
        enough (integral : is_RInt f a b (minus (V L) (V 0%R)))
      end; [now rewrite closed in integral|].
      apply (is_RInt_derive V); intros t _; [now apply derivative_along_line|].
      apply (ex_derive_continuous (V := R_NormedModule)). eexists.
      now apply (derivative_along_line s (fun f => primitive f * slope 0 f)).
Qed.

End Poisson.
