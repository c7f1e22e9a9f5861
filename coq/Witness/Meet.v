(** Tactics that show that given values meet a claim's hypotheses. Nothing here is trusted. *)
From Coq Require Import ZArith Reals Lia Lra List.
From Certgen Require Import C.Syntax C.Semantics Spec.Call.
Local Open Scope R_scope.

Definition quiet_world (callbacks : ident -> list R -> option R) : world R :=
  {| callback := callbacks; input := fun _ _ => 0; choice := fun _ => 0%Z |}.

Definition with_inputs (w : world R) (streams : ident -> Z -> R) : world R :=
  {| callback := callback w; input := streams; choice := choice w |}.

Definition zero_junk : junk R := {| junk_real := fun _ => 0; junk_int := fun _ => 0%Z |}.

Lemma pi_between_3_and_4 : 3 < PI <= 4.
Proof. pose proof PI2_3_2. pose proof PI_4. lra. Qed.

Ltac compute_integer z :=
  tryif match z with context [?x] => is_var x end then fail
  else let value := eval vm_compute in z in progress change z with value.

Ltac push_integers :=
  repeat match goal with
         | |- context [IZR ?z] => compute_integer z
         | |- context [powerRZ _ ?z] => compute_integer z
         | |- context [IZR (?a + ?b)] => rewrite (plus_IZR a b)
         | |- context [IZR (?a - ?b)] => rewrite (minus_IZR a b)
         | |- context [IZR (?a * ?b)] => rewrite (mult_IZR a b)
         end;
  cbv [powerRZ Pos.to_nat Pos.iter_op Nat.add].

Ltac split_cases :=
  unfold Rabs, Rmin, Rmax;
  repeat match goal with
         | |- context [if ?test then _ else _] =>
             lazymatch test with
             | context [if _ then _ else _] => fail
             | Z.eqb ?a ?b => destruct (Z.eqb_spec a b)
             | Z.ltb ?a ?b => destruct (Z.ltb_spec a b)
             | Z.leb ?a ?b => destruct (Z.leb_spec a b)
             | _ => destruct test eqn:?; try discriminate
             end
         end.

(** Gives [lra] what is known of integers. *)
Ltac lift_bounds :=
  repeat match goal with
         | bound : (_ <= _)%Z |- _ => apply IZR_le in bound
         | bound : (_ < _)%Z |- _ => apply Zlt_le_succ, IZR_le in bound; rewrite succ_IZR in bound
         end.

Ltac integers := Z.to_euclidean_division_equations; lia.

Ltac reals :=
  push_integers; split_cases; pose proof pi_between_3_and_4;
  first [ lra | integers | exfalso; first [integers | lra] | lift_bounds; nra ].

(** Takes a conjunction apart, and gives each fact to [prepare] and then to arithmetic.
    [otherwise] is for what that cannot decide. *)
Ltac meet prepare otherwise :=
  lazymatch goal with
  | |- let _ := _ in _ => cbv zeta; meet prepare otherwise
  | |- True => exact I
  | |- _ /\ _ => split; meet prepare otherwise
  | |- forall _, _ => intro; meet prepare otherwise
  | |- _ \/ _ => first [ left; meet prepare otherwise | right; meet prepare otherwise | lia | lra ]
  | _ => repeat match goal with both : _ /\ _ |- _ => destruct both end;
         cbv beta; prepare;
         solve [ reflexivity | integers | reals | push_integers; otherwise ]
  end.
