(** Rules of differentiation on [R], and how to differentiate an assumed equation.
    Nothing here is trusted. *)
From Coq Require Import Reals Arith Lra List.
From Coquelicot Require Import Hierarchy Derive.
From Certgen Require Import Spec.Calculus.
Import ListNotations.
Local Open Scope R_scope.

(** [is_derive] at one type, so that unification never has to search for structures. *)
Definition derives (g : R -> R) (x d : R) : Prop := is_derive g x d.

Lemma derives_lim g x d : derives g x d <-> derivable_pt_lim g x d.
Proof. apply is_derive_Reals. Qed.

Lemma derives_same g x d d' : derives g x d' -> d' = d -> derives g x d.
Proof. now intros holds <-. Qed.

Lemma derives_ext g h x d : (forall s, g s = h s) -> derives g x d -> derives h x d.
Proof. exact (is_derive_ext g h x d). Qed.

Lemma derives_constant c x : derives (fun _ => c) x 0.
Proof. exact (is_derive_const c x). Qed.

Lemma derives_id x : derives (fun s => s) x 1.
Proof. exact (is_derive_id x). Qed.

Lemma derives_plus g h x dg dh :
  derives g x dg -> derives h x dh -> derives (fun s => g s + h s) x (dg + dh).
Proof. exact (is_derive_plus g h x dg dh). Qed.

Lemma derives_minus g h x dg dh :
  derives g x dg -> derives h x dh -> derives (fun s => g s - h s) x (dg - dh).
Proof. exact (is_derive_minus g h x dg dh). Qed.

Lemma derives_opp g x d : derives g x d -> derives (fun s => - g s) x (- d).
Proof. exact (is_derive_opp g x d). Qed.

Lemma derives_mult g h x dg dh :
  derives g x dg -> derives h x dh -> derives (fun s => g s * h s) x (dg * h x + g x * dh).
Proof. rewrite !derives_lim. exact (derivable_pt_lim_mult g h x dg dh). Qed.

Lemma derives_scale c g x d : derives g x d -> derives (fun s => c * g s) x (c * d).
Proof. exact (is_derive_scal g x c d). Qed.

Lemma derives_div c g x d : derives g x d -> derives (fun s => g s / c) x (d / c).
Proof. exact (fun holds => is_derive_scal_l (V := R_NormedModule) g x d (/ c) holds). Qed.

Lemma derives_compose outer inner x d_outer d_inner :
  derives inner x d_inner -> derives outer (inner x) d_outer ->
  derives (fun s => outer (inner s)) x (d_outer * d_inner).
Proof. rewrite !derives_lim. exact (derivable_pt_lim_comp inner outer x d_inner d_outer). Qed.

Lemma derives_pow n g x d :
  derives g x d -> derives (fun s => g s ^ S n) x (IZR (Z.of_nat (S n)) * g x ^ n * d).
Proof.
  intros holds. apply (derives_compose (fun y => y ^ S n) g _ _ _ holds).
  rewrite <- INR_IZR_INZ. apply derives_lim, (derivable_pt_lim_pow (g x) (S n)).
Qed.

Lemma derives_along g x h t d :
  derives g (x + t * h) d -> derives (fun s => g (x + s * h)) t (d * h).
Proof.
  apply (derives_compose g (fun s => x + s * h)). eapply derives_same.
  - exact (derives_plus _ _ _ _ _ (derives_constant x t)
             (derives_mult _ _ _ _ _ (derives_id t) (derives_constant h t))).
  - cbv beta. ring.
Qed.

(** [g k] is derivative [k] of [g 0], up to [p]. *)
Definition ladder (p : nat) (g : nat -> R -> R) : Prop :=
  forall k t, (k < p)%nat -> derives (g k) t (g (S k) t).

(** The mean value theorem, as a comparison of growth. *)
Lemma slower_growth g dg bound d_bound length :
  0 <= length -> (forall t, derives g t (dg t)) -> (forall t, derives bound t (d_bound t)) ->
  (forall t, 0 < t < length -> Rabs (dg t) <= d_bound t) ->
  Rabs (g length - g 0) <= bound length - bound 0.
Proof.
  intros [positive | <-] g_derives bound_derives slower.
  2: { unfold Rminus. rewrite !Rplus_opp_r, Rabs_R0. apply Rle_refl. }
  assert (mean_value : forall sign, exists t,
    sign * (g length - g 0) - (bound length - bound 0) = (sign * dg t - d_bound t) * length
    /\ 0 < t < length).
  { intros sign.
    destruct (MVT_cor2 (fun t => sign * g t - bound t) (fun t => sign * dg t - d_bound t)
                0 length positive) as (t & rise & inside).
    - intros t _. apply derives_lim, (derives_minus (fun t => sign * g t)); [|apply bound_derives].
      apply derives_scale, g_derives.
    - exists t. split; [lra | assumption]. }
  destruct (mean_value 1) as (a & up & a_inside), (mean_value (-1)) as (b & down & b_inside).
  apply slower in a_inside, b_inside. revert a_inside b_inside. unfold Rabs at 1 2.
  destruct (Rcase_abs (dg a)), (Rcase_abs (dg b)); intros at_a at_b; apply Rabs_le; split; nra.
Qed.

(** An equation that holds on one side of a point may be differentiated there. *)
Lemma derivative_of_zero g d :
  (forall s, 0 <= s /\ s <= 1 -> g s = 0) -> derives g 0 d -> d = 0.
Proof.
  intros vanishes holds. destruct (Req_dec d 0) as [zero | nonzero]; [assumption | exfalso].
  apply derives_lim in holds.
  destruct (holds (Rabs d) (Rabs_pos_lt d nonzero)) as ([delta positive] & close).
  set (s := Rmin (delta / 2) 1).
  assert (small : 0 < s <= 1 /\ s < delta) by (unfold s, Rmin; destruct Rle_dec; lra).
  apply (Rlt_irrefl (Rabs d)). rewrite <- Rabs_Ropp at 1.
  replace (- d) with ((g (0 + s) - g 0) / s - d) by (rewrite !vanishes by lra; field; lra).
  apply close; [lra |]. rewrite Rabs_pos_eq; cbn; lra.
Qed.

(** * Members of a family of partial derivatives *)

(** [smooth], without the continuity. *)
Definition differentiable (arity p : nat) (f : partials) : Prop :=
  forall before k after first x last,
    length before = length first -> length after = length last ->
    length (first ++ x :: last) = arity -> (list_sum (before ++ k :: after) < p)%nat ->
    derives (fun s => f (before ++ k :: after) (first ++ s :: last)) x
            (f (before ++ S k :: after) (first ++ x :: last)).

Lemma smooth_differentiable {arity p f} : smooth arity p f -> differentiable arity p f.
Proof. exact (smooth_derivative arity p f). Qed.

Lemma derives_partial {arity p f} before k after first last g x d :
  smooth arity p f -> derives g x d ->
  ((length before =? length first) && (length after =? length last)
   && (length first + S (length last) =? arity) && (list_sum (before ++ k :: after) <? p))%bool
  = true ->
  derives (fun s => f (before ++ k :: after) (first ++ g s :: last)) x
          (f (before ++ S k :: after) (first ++ g x :: last) * d).
Proof.
  rewrite !Bool.andb_true_iff, !Nat.eqb_eq, Nat.ltb_lt.
  intros is_smooth g_derives (((same_before & same_after) & same_arity) & low).
  apply (derives_compose (fun s => f (before ++ k :: after) (first ++ s :: last)) g);
    [exact g_derives |].
  apply (smooth_differentiable is_smooth); try assumption. now rewrite app_length.
Qed.

Ltac append list item :=
  lazymatch list with
  | [] => constr:([item])
  | ?head :: ?tail => let longer := append tail item in constr:(head :: longer)
  end.

(** Finds the derivative of a polynomial in [s] and in samples that move along one axis. *)
Ltac derive :=
  lazymatch goal with
  | |- derives (fun _ => ?c) _ _ => apply (derives_constant c)
  | |- derives (fun s => s) _ _ => apply derives_id
  | |- derives (fun s => @?g s + @?h s) _ _ => apply (derives_plus g h); derive
  | |- derives (fun s => @?g s - @?h s) _ _ => apply (derives_minus g h); derive
  | |- derives (fun s => @?g s * @?h s) _ _ => apply (derives_mult g h); derive
  | |- derives (fun s => @?g s / ?c) _ _ => apply (derives_div c g); derive
  | |- derives (fun s => - @?g s) _ _ => apply (derives_opp g); derive
  | |- derives (fun s => @?g s ^ S ?n) _ _ => apply (derives_pow n g); derive
  | |- derives (fun s => ?f ?orders (@?point s)) _ _ =>
      derive_sample f (@nil nat) orders (@nil R) point
  end
with derive_sample f before orders first point :=
  lazymatch constr:((orders, point)) with
  | (?k :: ?after, fun s => @?head s :: @?tail s) =>
      lazymatch constr:((head, tail)) with
      | (fun _ => ?fixed, _) =>
          let before' := append before k in
          let first' := append first fixed in
          derive_sample f before' after first' tail
      | (_, fun _ => ?last) =>
          lazymatch goal with
          | is_smooth : smooth _ _ f |- _ =>
              eapply (derives_partial before k after first last head _ _ is_smooth);
              [derive | reflexivity]
          end
      end
  end.

Lemma differentiated g d scale residual :
  (forall s, 0 <= s /\ s <= 1 -> g s = 0) -> derives g 0 d -> residual = d / scale ->
  residual = 0.
Proof.
  intros vanishes holds ->. rewrite (derivative_of_zero g d vanishes holds). apply Rmult_0_l.
Qed.

(** Leaves it to show that the goal's left side is the derivative, over [scale]. *)
Ltac differentiate equation scale :=
  lazymatch type of equation with
  | forall s, _ -> @?g s = 0 =>
      eapply (differentiated g _ scale _ equation);
      [derive | cbv beta iota delta [app Z.of_nat Pos.of_succ_nat Pos.succ]]
  end.
