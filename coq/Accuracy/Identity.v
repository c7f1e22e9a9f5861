(** Identities of rational functions. [identity] does what [field] does, by the same theorem,
    but reads the goal in one pass and computes once, which is several times faster.
    Nothing here is trusted. *)
From Coq Require Import ZArith Reals List Ring_polynom Field_theory.
From Ltac2 Require Init Array Constr Control Ltac1 Std Notations.
Import ListNotations.
Local Open Scope R_scope.

Definition polynomial_at := PEeval 0 1 Rplus Rmult Rminus Ropp IZR N.to_nat pow.
Definition fraction_at := FEeval 0 1 Rplus Rmult Rminus Ropp Rdiv Rinv IZR N.to_nat pow.
Definition quotient := Fnorm 0%Z 1%Z Z.add Z.mul Z.sub Z.opp Zeq_bool.
Definition expanded := norm_subst 0%Z 1%Z Z.add Z.mul Z.sub Z.opp Zeq_bool Z.quotrem 0 [].

(** The kernel must unfold these first, and not the arithmetic that they are compared with. *)
Strategy expand [fraction_at FEeval].

Fixpoint all_nonzero (atoms : list R) (divisors : list (PExpr Z)) : Prop :=
  match divisors with
  | [] => True
  | d :: rest => polynomial_at atoms d <> 0 /\ all_nonzero atoms rest
  end.

Fixpoint factors (e : PExpr Z) : list (PExpr Z) :=
  match e with
  | PEmul a b => factors a ++ factors b
  | PEpow a _ | PEopp a => factors a
  | PEc (Zpos _ | Zneg _) => []
  | _ => [e]
  end.

Definition same_polynomial (a b : PExpr Z) : {a = b} + {a <> b}.
Proof. decide equality; auto using Z.eq_dec, Pos.eq_dec, N.eq_dec. Defined.

(** What must not be zero for the two sides to be equal. *)
Definition check_equal (l r : FExpr Z) : option (list (PExpr Z)) :=
  let (a, b) := (quotient l, quotient r) in
  if Peq Zeq_bool (expanded (PEmul (num a) (denum b))) (expanded (PEmul (num b) (denum a)))
  then Some (nodup same_polynomial (flat_map factors (condition a ++ condition b)))
  else None.

(** A difference is brought over a common denominator, which is smaller than the product. *)
Definition check_identity (l r : FExpr Z) := check_equal (FEsub l r) FEO.

Lemma each_nonzero atoms divisors :
  all_nonzero atoms divisors -> forall d, In d divisors -> polynomial_at atoms d <> 0.
Proof. induction divisors as [|e rest IH]; cbn; [easy |]. intros [? ?] d [<- | ?]; auto. Qed.

Lemma factors_nonzero atoms e :
  (forall d, In d (factors e) -> polynomial_at atoms d <> 0) -> polynomial_at atoms e <> 0.
Proof.
  induction e as [| |[|c|c]| | | |a IHa b IHb|a IHa|a IHa n]; cbn [factors]; intros each;
    try (apply each; now left); try (now apply not_0_IZR).
  - apply Rmult_integral_contrapositive_currified; auto using in_or_app.
  - now apply Ropp_neq_0_compat, IHa.
  - now apply pow_nonzero, IHa.
Qed.

Theorem check_identity_sound atoms l r divisors :
  check_identity l r = Some divisors -> all_nonzero atoms divisors ->
  fraction_at atoms l = fraction_at atoms r.
Proof.
  enough (general : forall gap zero, check_equal gap zero = Some divisors ->
            all_nonzero atoms divisors -> fraction_at atoms gap = fraction_at atoms zero).
  { intros checked nonzero. exact (Rminus_diag_uniq _ _ (general _ _ checked nonzero)). }
  intros gap zero. unfold check_equal.
  destruct (Peq _ _ _) eqn:equal; [intros [= <-] nonzero | discriminate].
  apply (RField_field_lemma1 0 atoms [] gap zero I [] eq_refl _ eq_refl _ eq_refl equal).
  fold quotient. set (written := condition _ ++ condition _) in *.
  assert (each : forall e, In e written -> polynomial_at atoms e <> 0).
  { intros e listed. apply factors_nonzero. intros d divides.
    apply (each_nonzero _ _ nonzero), nodup_In, in_flat_map. now exists e. }
  clear - each. induction written as [|e [|next rest] IH]; [exact I | |split].
  - apply each. now left.
  - apply each. now left.
  - apply IH. intros d later. apply each. now right.
Qed.

(** * Reading the goal

    In Ltac2, which can build a term without typing each of its parts again. *)
Module Reading.
Import Ltac2.Init Ltac2.Notations.

Ltac2 Type atoms := { mutable met : constr list }.

Ltac2 rec is_numeral (term : constr) : bool :=
  match Constr.Unsafe.kind term with
  | Constr.Unsafe.Constructor _ _ => true
  | Constr.Unsafe.App head arguments =>
      if is_numeral head then is_numeral (Array.get arguments 0) else false
  | _ => false
  end.

Ltac2 applied (head : constr) (arguments : constr list) : constr :=
  Constr.Unsafe.make (Constr.Unsafe.App head (Array.of_list arguments)).

(** The index of [atom], counted from [first], and the list with [atom] in it. *)
Ltac2 rec place (atom : constr) (first : constr) (successor : constr) (met : constr list) :=
  match met with
  | [] => (first, [atom])
  | other :: rest =>
      if Constr.equal atom other then (first, met)
      else let (index, longer) := place atom (applied successor [first]) successor rest in
           (index, other :: longer)
  end.

Ltac2 reader (atoms : atoms) : constr -> constr :=
  let operations :=
    [(constr:(Rmult), constr:(@FEmul Z)); (constr:(Rplus), constr:(@FEadd Z));
     (constr:(Rminus), constr:(@FEsub Z)); (constr:(Rdiv), constr:(@FEdiv Z));
     (constr:(Ropp), constr:(@FEopp Z)); (constr:(Rinv), constr:(@FEinv Z))] in
  let (of_integer, number) := (constr:(IZR), constr:(@FEc Z)) in
  let (power, raised, exponent) := (constr:(pow), constr:(@FEpow Z), constr:(N.of_nat)) in
  let (variable, one, successor) := (constr:(@FEX Z), constr:(xH), constr:(Pos.succ)) in
  let atom term :=
    let (index, met) := place term one successor (atoms.(met)) in
    atoms.(met) := met; applied variable [index] in
  let rec read term :=
    match Constr.Unsafe.kind term with
    | Constr.Unsafe.App head arguments =>
        let first := Array.get arguments 0 in
        let rec operation table :=
          match table with
          | [] => atom term
          | row :: rest =>
              let (real, syntax) := row in
              if Constr.equal head real
              then Constr.Unsafe.make (Constr.Unsafe.App syntax (Array.map read arguments))
              else operation rest
          end in
        if Constr.equal head of_integer then
          if is_numeral first then applied number [first] else atom term
        else if Constr.equal head power then
          let n := Array.get arguments 1 in
          if is_numeral n then applied raised [read first; applied exponent [n]] else atom term
        else operation operations
    | _ => atom term
    end in
  read.

Ltac2 identity () :=
  lazy_match! goal with
  | [|- @eq _ ?left_side ?right_side] =>
      let atoms := { met := [] } in
      let read := reader atoms in
      let l := read left_side in
      let r := read right_side in
      let (empty, prepend) := (constr:(@nil R), constr:(@cons R)) in
      let rec listed met :=
        match met with [] => empty | atom :: rest => applied prepend [atom; listed rest] end in
      let values := listed (atoms.(met)) in
      let checked := Std.eval_vm None (applied constr:(check_identity) [l; r]) in
      lazy_match! checked with
      | Some ?divisors =>
          let computed := constr:(@eq_refl _ $checked <: check_identity $l $r = $checked) in
          let sound := applied constr:(check_identity_sound) [values; l; r; divisors; computed] in
          Std.cut (applied constr:(all_nonzero) [values; divisors]);
          Control.focus 1 1 (fun () => Std.exact_no_check sound)
      end
  end.
End Reading.

(** Leaves it to show that some divisors are not zero. *)
Ltac identity :=
  ltac2:(Reading.identity ());
  cbv [all_nonzero polynomial_at PEeval BinList.nth BinList.jump hd tl
       N.to_nat Pos.to_nat Pos.iter_op Nat.add].

Example cancels x y : x <> 0 -> (x + y) ^ 2 / (2 * x) - y = (x + y * y / x) / 2.
Proof. intros nonzero. identity. exact (conj nonzero I). Qed.

Example rejects : check_identity (FEdiv (FEX Z 1) (FEX Z 2)) (FEX Z 1) = None.
Proof. reflexivity. Qed.
