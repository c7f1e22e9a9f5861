(** The functions of math.h, on the numbers where their values are exact numbers too.
    Not trusted. *)
From Coq Require Import ZArith QArith Qround Qreals Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Semantics C.Exact Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Numbers.Dyadic Numbers.Exponents Numbers.Enclosure Numbers.Roots
  Numbers.Polynomial Numbers.Sign Numbers.Number.
Import ListNotations.
Local Open Scope R_scope.

Definition pi_times (q : Q) : number := whole (monomial [1%Z] q).

Definition ln2_times (q : Q) : number := whole (monomial [0%Z; 1%Z] q).

(** The rational [q] for which [a] is [q] times the monomial [v]. *)
Definition coefficient (v : exponents) (a : number) : option Q :=
  match a with
  | Number [] _ => Some 0%Q
  | Number [Term [] u Z0 q] None => if veqb u v then Some q else None
  | _ => None
  end.

Definition as_rational : number -> option Q := coefficient [].

Definition as_integer (a : number) : option Z :=
  do q <- as_rational a; if Qeq_bool q (inject_Z (Qfloor q)) then Some (Qfloor q) else None.

Definition Qtruncate (q : Q) : Z := if Qle_bool 0 q then Qfloor q else (- Qfloor (- q))%Z.

Definition exact_log2 (a : number) : option Z :=
  do z <- as_integer a; if (2 ^ Z.log2 z =? z)%Z then Some (Z.log2 z) else None.

(** A candidate for a square root: [factor * monomial * cos (turns * pi)]. *)
Record radical := Radical { factor : Q; radical_powers : exponents; half_turns : Q }.

Definition Qsqrt (q : Q) : Q := Qred (Z.sqrt (Qnum q * Zpos (Qden q)) # Qden q).

(** For a square monomial times 1, 2 or 3. *)
Definition plain_radicals (a : number) : list radical :=
  match numerator a with
  | [] => [Radical 0 [] 0]
  | [t] => let v := map Z.div2 (powers t) in
           [Radical (Qsqrt (weight t)) v 0; Radical (Qsqrt (2 * weight t)) v (1 # 4);
            Radical (Qsqrt ((4 # 3) * weight t)) v (1 # 6)]
  | _ => []
  end.

Fixpoint first_some {A B : Type} (f : A -> option B) (candidates : list A) : option B :=
  match candidates with
  | [] => None
  | a :: rest => match f a with None => first_some f rest | found => found end
  end.

Lemma first_some_sound {A B : Type} (f : A -> option B) candidates b :
  first_some f candidates = Some b -> exists a, f a = Some b.
Proof.
  induction candidates as [|a rest IH]; [easy|]. simpl. destruct (f a) eqn:tried; [|exact IH].
  intros <-. eauto.
Qed.

Section Elementary.
Context (rs : roots) (radicals : list radical).

Definition cos_pi (q : Q) : option number :=
  do e <- exact_div (half rs * Qnum q) (Qden q);
  let t := Term [] [] e (1 # 2) in Some (whole (normalise rs [t; term_conj t])).

Definition number_cos (a : number) : option number := do q <- coefficient [1%Z] a; cos_pi q.

Definition number_sin (a : number) : option number :=
  do q <- coefficient [1%Z] a; cos_pi ((1 # 2) - q).

Definition try_radical (a : number) (r : radical) : option number :=
  if (Qle_bool 0 (factor r) && Qle_bool 0 (half_turns r) && Qle_bool (half_turns r) (1 # 2))%bool
  then do cosine <- cos_pi (half_turns r);
       let candidate := number_mul rs (whole (monomial (radical_powers r) (factor r))) cosine in
       if number_equal rs (number_mul rs candidate candidate) a then Some candidate else None
  else None.

(** Gauss's sum, which is the square root of the odd prime [p]. *)
Definition prime_root (p : Z) : option number :=
  let shift := if (p mod 4 =? 1)%Z then 0%Q else (1 # 2) in
  fold_right
    (fun t sum =>
       do s <- sum; do c <- cos_pi (((2 * t * t) # Z.to_pos p) - shift); Some (number_add rs s c))
    (Some (of_Z 0)) (tabulate (Z.to_nat p) (fun t => t)).

(** A candidate for the square root of [a], with the roots of some of the [primes] as factors. *)
Fixpoint root_with_primes (primes : list Z) (a : number) : option number :=
  match first_some (try_radical a) (plain_radicals a), primes with
  | None, p :: others =>
      match root_with_primes others a with
      | None => do rest <- root_with_primes others (number_mul rs (of_Q (1 # Z.to_pos p)) a);
                do root <- prime_root p; Some (number_mul rs rest root)
      | found => found
      end
  | found, _ => found
  end.

Definition number_sqrt (a : number) : option number :=
  match first_some (try_radical a) (plain_radicals a ++ radicals) with
  | None =>
      do candidate <- root_with_primes (map prime (odd_primes rs)) a;
      match number_equal rs (number_mul rs candidate candidate) a, number_sign rs candidate with
      | true, Some Gt => Some candidate
      | _, _ => None
      end
  | found => found
  end.

Definition number_of_constant (c : Syntax.constant) : option number :=
  match c with
  | Rational q => Some (of_Q q)
  | PiPower q k => Some (whole (monomial (cons_trimmed k []) q))
  | Root q radicand => option_map (number_mul rs (of_Q q)) (number_sqrt (of_Q radicand))
  | Cosine q => cos_pi q
  end.

Definition number_compare (a b : number) : option comparison := number_sign rs (number_sub rs a b).

Definition on_rational (f : Q -> Z) (a : number) : option number :=
  option_map (fun q => of_Z (f q)) (as_rational a).

(** A function that is known at -1, 0 and 1, by its values there in half turns. *)
Definition at_units (minus zero plus : Q) (a : number) : option number :=
  match as_integer a with
  | Some (-1)%Z => Some (pi_times minus)
  | Some 0%Z => Some (pi_times zero)
  | Some 1%Z => Some (pi_times plus)
  | _ => None
  end.

Definition number_atan : number -> option number := at_units (-1 # 4) 0 (1 # 4).

Definition number_unary (f : real_fn) (a : number) : option number :=
  match f with
  | Fneg => Some (number_opp a)
  | Fconvert => Some a
  | Fabs => option_map (fun c => match c with Lt => number_opp a | _ => a end) (number_sign rs a)
  | Fsqrt => number_sqrt a
  | Fsin => number_sin a
  | Fcos => number_cos a
  | Ftan => do s <- number_sin a; do c <- number_cos a; number_div rs s c
  | Fasin => at_units (-1 # 2) 0 (1 # 2) a
  | Facos => at_units 1 (1 # 2) 0 a
  | Fatan => number_atan a
  | Fexp | Fcosh => if number_is_zero a then Some (of_Z 1) else None
  | Fsinh => if number_is_zero a then Some (of_Z 0) else None
  | Flog => option_map (fun k => ln2_times (inject_Z k)) (exact_log2 a)
  | Flog2 => option_map of_Z (exact_log2 a)
  | Ffloor => on_rational Qfloor a
  | Fceil => on_rational Qceiling a
  | Ftrunc => on_rational Qtruncate a
  | Fround => on_rational (fun q => Qtruncate (if Qle_bool 0 q then q + (1 # 2) else q - (1 # 2))) a
  | Ftanh | Flog10 => None
  end.

Definition number_power (a : number) (k : Z) : option number :=
  if (0 <=? k)%Z then Some (number_pow rs a (Z.to_nat k))
  else option_map (fun inverse => number_pow rs inverse (Z.to_nat (- k))) (number_inverse rs a).

Definition number_atan2 (y x : number) : option number :=
  match number_sign rs x, number_sign rs y with
  | Some Gt, _ => do slope <- number_div rs y x; number_atan slope
  | Some Lt, Some Eq => Some (pi_times 1)
  | Some Eq, Some Gt => Some (pi_times (1 # 2))
  | _, _ => None
  end.

Definition number_binary (op : real_op) (a b : number) : option number :=
  match op with
  | Fadd => Some (number_add rs a b)
  | Fsub => Some (number_sub rs a b)
  | Fmul => Some (number_mul rs a b)
  | Fdiv => number_div rs a b
  | Fpow => do k <- as_integer b; number_power a k
  | Fatan2 => number_atan2 a b
  | Fmin => option_map (fun c => match c with Gt => b | _ => a end) (number_compare a b)
  | Fmax => option_map (fun c => match c with Gt => a | _ => b end) (number_compare a b)
  | Fhypot => number_sqrt (number_add rs (number_mul rs a a) (number_mul rs b b))
  | Fmod => do ratio <- number_div rs a b; do times <- on_rational Qtruncate ratio;
            Some (number_sub rs a (number_mul rs b times))
  end.

End Elementary.
