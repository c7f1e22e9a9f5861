(** The evaluator's domain for spectral code: exact constants, and linear forms in one input
    vector. Not trusted; [SymbolicProof] proves it sound. *)
From Coq Require Import ZArith QArith List FMapPositive.
From Certgen Require Import C.Syntax C.Integers C.Semantics Eval.Domain.
From Certgen Require Import Numbers.Polynomial Numbers.Number Numbers.Elementary Numbers.Formula
  Numbers.WholePart.
From Certgen Require Import Spectral.Indices Spectral.Coset Spectral.CosetProof Spectral.Symmetry
  Spectral.Form Spectral.Spectrum Spectral.Opaque.
Import ListNotations.

Inductive level := OnInput | OnSpectrum.

Inductive symbolic :=
| Known (a : number)
| Linear (l : level) (d : divisor) (f : form)  (** the form's value over [d] *)
| Inexact (k : inexact)
| Opaque (c : sign_class).

Record plan := {
  plan_setting :> setting;
  plan_grid : grid;
  input_signal : signal;
  plan_real : bool;                 (** the input is real *)
  forward_sign : Z;
  plan_multipliers : table number;  (** empty if there is no second transform *)
  spectrum_signal : signal;
  plan_stencil : option poly;       (** if given, the input is written in terms of the spectrum *)
  loose_pieces : nat;               (** a form with more pieces is gathered before it is scaled *)
  most_terms : nat }.               (** a larger piece is given up as opaque *)

Section Symbolic.
Context (P : plan).
Notation g := (plan_grid P).

Definition signal_at (l : level) : signal :=
  match l with OnInput => input_signal P | OnSpectrum => spectrum_signal P end.

Definition zero : symbolic := Known (of_Z 0).

Definition longer_than {A : Type} (n : nat) (l : list A) : bool :=
  match nth_error l n with Some _ => true | None => false end.

Definition linear (l : level) (d : divisor) (f : form) : symbolic :=
  match f with
  | [] => zero
  | p :: _ => if longer_than (most_terms P) (weights p) then Opaque AnySign else Linear l d f
  end.

Definition class_of (v : symbolic) : sign_class :=
  match v with
  | Known a =>
      match number_sign P a with Some Gt => Positive | Some Eq => NonNegative | _ => AnySign end
  | Linear _ _ _ => AnySign
  | Inexact _ => Positive
  | Opaque c => c
  end.

(** * Sums *)

Definition add_forms (l : level) (d : divisor) (a : form) (e : divisor) (b : form) : symbolic :=
  let add := form_add P g (signal_at l) in
  if same_divisor d e then linear l d (add a b)
  else linear l (divisor_mul P d e)
         (add (form_map (times_divisor P e) a) (form_map (times_divisor P d) b)).

Definition weights_to_spectrum (d : divisor) (p : poly) : option form :=
  on_spectrum P g (forward_sign P) (plan_multipliers P) (spectrum_signal P) (length p) d p.

Definition to_spectrum (d : divisor) (f : form) : option form :=
  do p <- flatten P g (input_signal P) f; weights_to_spectrum d p.

(** Such a divisor comes from the diagonal, and would be multiplied out with each of the others. *)
Definition has_parameters (d : divisor) : bool :=
  match d with Some p => existsb (fun t => longer_than 2 (powers t)) p | None => false end.

(** Adding two different modes is the start of a second transform. *)
Definition as_two_modes (d : divisor) (a : form) (e : divisor) (b : form) : option (form * form) :=
  match plan_multipliers P,
        (has_parameters d || may_be_one_mode a) && (has_parameters e || may_be_one_mode b) with
  | PositiveMap.Node _ _ _, true =>
      do p <- flatten P g (input_signal P) a; do k <- only_mode g p;
      do q <- flatten P g (input_signal P) b; do m <- only_mode g q;
      if same_index k m then None
      else do a' <- weights_to_spectrum d p; do b' <- weights_to_spectrum e q; Some (a', b')
  | _, _ => None
  end.

Definition add_across (d : divisor) (a : form) (e : divisor) (b : form) : symbolic :=
  match to_spectrum d a with
  | Some a' => add_forms OnSpectrum None a' e b
  | None => Opaque AnySign
  end.

Definition add_linear (l : level) (d : divisor) (a : form) (m : level) (e : divisor) (b : form) :=
  match l, m with
  | OnInput, OnInput =>
      match as_two_modes d a e b with
      | Some (a', b') => add_forms OnSpectrum None a' None b'
      | None => add_forms OnInput d a e b
      end
  | OnInput, OnSpectrum => add_across d a e b
  | OnSpectrum, OnInput => add_across e b d a
  | OnSpectrum, OnSpectrum => add_forms OnSpectrum d a e b
  end.

Definition negate (v : symbolic) : symbolic :=
  match v with
  | Known a => Known (number_opp a)
  | Linear l d f => Linear l d (form_map opp f)
  | Inexact _ | Opaque _ => Opaque AnySign
  end.

(** * Products *)

(** A form around a hole has a few pieces for each halving of the grid, and must keep them. *)
Definition tidy (l : level) (f : form) : form :=
  match f with
  | first :: rest =>
      if longer_than (loose_pieces P) f then
        if longer_than 1000 f
           || negb (has_hole (signal_at l)
                      (fold_left (fun c p => hull g c (support p)) rest (support first)))
        then gather P g (signal_at l) f else f
      else f
  | [] => []
  end.

Definition real_divisor (d : divisor) : bool :=
  match d with Some p => equal (conj P p) p | None => true end.

Definition scale (a : number) (v : symbolic) : option symbolic :=
  if number_is_zero a then Some zero
  else match v with
       | Linear l d f =>
           if real_divisor (denominator a)
           then Some (linear l (divisor_mul P d (denominator a))
                        (form_map (mul P (numerator a)) (tidy l f)))
           else None
       | _ => None
       end.

(** * The operations of C *)

Definition exact_sum (u v : symbolic) : option symbolic :=
  match u, v with
  | Linear l d a, Linear m e b => Some (add_linear l d a m e b)
  | Known a, other | other, Known a => if number_is_zero a then Some other else None
  | _, _ => None
  end.

Definition exact_operation (op : real_op) (u v : symbolic) : option symbolic :=
  match op, u, v with
  | _, Known a, Known b => option_map Known (number_binary P (radicals P) op a b)
  | Fadd, _, _ => exact_sum u v
  | Fsub, _, _ => exact_sum u (negate v)
  | Fmul, Known a, other | Fmul, other, Known a => scale a other
  | Fdiv, Linear _ _ _, Known b => do inverse <- number_inverse P b; scale inverse u
  | _, _, _ => None
  end.

Definition opaque_operation (op : real_op) (u v : symbolic) : option sign_class :=
  let by_class := class_binary op (class_of u) (class_of v) in
  match op, v, by_class with
  | Fdiv, Known b, None => if number_nonzero P b then Some AnySign else None
  | Fpow, Known b, _ =>
      match as_integer b with Some k => class_power (class_of u) k | None => by_class end
  | _, _, _ => by_class
  end.

Definition or_opaque (exact : option symbolic) (fallback : unit -> option sign_class)
    : option symbolic :=
  match exact with None => option_map Opaque (fallback tt) | found => found end.

Definition logarithm (q : Q) : option symbolic :=
  if Qle_bool q 1 then None else Some (Inexact (LogarithmOf q)).

Definition antilogarithm (v : symbolic) : option Q :=
  match v with
  | Inexact (LogarithmOf q) => Some q
  | Known a =>
      match coefficient [0; 1]%Z a with
      | Some (Zpos k # 1) => Some (inject_Z (2 ^ Zpos k))
      | _ => None
      end
  | _ => None
  end.

Definition inexact_operation (op : real_op) (u v : symbolic) : option symbolic :=
  match op with
  | Fdiv => do a <- antilogarithm u; do base <- antilogarithm v; do n <- whole_logarithm 64 a base;
            Some (Inexact (JustAbove n))
  | _ => None
  end.

Definition binary (op : real_op) (u v : symbolic) : option symbolic :=
  or_opaque match exact_operation op u v with None => inexact_operation op u v | exact => exact end
    (fun _ => opaque_operation op u v).

Definition whole_part_in (v : symbolic) : option N :=
  match v with Known a => whole_part P a | Inexact (JustAbove n) => Some n | _ => None end.

Definition by_whole_part (f : real_fn) (v : symbolic) : option symbolic :=
  match f, v with
  | (Ffloor | Fceil | Ftrunc), _ =>
      do n <- whole_part_in v; do z <- round_from f n; Some (Known (of_Z z))
  | Flog, Known a => do q <- as_rational a; logarithm q
  | _, Known a => option_map (fun n => Inexact (JustAbove n)) (whole_part_of P f a)
  | _, _ => None
  end.

Definition unary (f : real_fn) (v : symbolic) : option symbolic :=
  match match f, v with
        | _, Known a => option_map Known (number_unary P (radicals P) f a)
        | Fneg, _ => Some (negate v)
        | Fconvert, _ => Some v
        | _, _ => None
        end with
  | None => or_opaque (by_whole_part f v) (fun _ => class_unary f (class_of v))
  | exact => exact
  end.

Definition to_integer (v : symbolic) : option Z :=
  match match v with Known a => as_rational a | _ => None end with
  | Some q => Some (Qtruncate q)
  | None => option_map Z.of_N (whole_part_in v)
  end.

Definition square (v : symbolic) : symbolic :=
  match v with Known a => Known (number_mul P a a) | _ => Opaque NonNegative end.

Definition order_of (u v : symbolic) : option comparison :=
  match u, v with
  | Known a, Known b => number_compare P a b
  | Inexact (JustAbove n), Known b => compare_from n b
  | Known a, Inexact (JustAbove n) => option_map CompOpp (compare_from n a)
  | _, _ => None
  end.

Definition compare (r : relation) (u v : symbolic) : answer :=
  match order_of u v with Some c => Decided (relation_holds r c) | None => Undecided end.

Definition join (u v : symbolic) : symbolic :=
  let either := Opaque (weaker (class_of u) (class_of v)) in
  match u, v with Known a, Known b => if number_same a b then u else either | _, _ => either end.

(** [streams] gives the entries of an [input] inside a body. *)
Definition symbolic_domain (streams : ident -> Z -> symbolic) : domain symbolic := {|
  dom_zero := zero;
  dom_any := Opaque AnySign;
  dom_join := join;
  dom_literal _ _ meant :=
    Some match number_of_constant P (radicals P) meant with
         | Some a => Known a
         | None => Opaque AnySign
         end;
  dom_of_int _ z := Some (Known (of_Z z));
  dom_of_range _ low _ := Some (Opaque (if (0 <=? low)%Z then NonNegative else AnySign));
  dom_truncate := to_integer;
  dom_unary f _ := unary f;
  dom_binary op _ := binary op;
  dom_square _ v := Some (square v);
  dom_compare := compare;
  dom_input name i := Some (streams name i);
  dom_callback _ _ := None |}.

(** * Inputs and outputs *)

(** The real part of [factor] times one entry of the input. *)
Definition input_entry (factor : poly) (index : list Z) : symbolic :=
  if is_inside (grid_shape g) index then
    match plan_stencil P with
    | None => Linear OnInput None [Piece (single_point g index) factor]
    | Some stencil =>
        let wave := [Term (map (Z.mul (- forward_sign P)) index) [] 0 1] in
        let weighted := piece_on P g (whole_grid g) (mul P factor (mul P wave stencil)) in
        Linear OnSpectrum None [symmetrise P g (symmetries (spectrum_signal P)) weighted]
    end
  else Opaque AnySign.

Definition at_level (l : level) (v : symbolic) : option (divisor * form) :=
  match l, v with
  | _, Known a => if number_is_zero a then Some (None, []) else None
  | OnInput, Linear OnInput d f | OnSpectrum, Linear OnSpectrum d f => Some (d, f)
  | OnSpectrum, Linear OnInput d f => option_map (pair None) (to_spectrum d f)
  | _, _ => None
  end.

(** Whether [v] is the real part of the signal's sum with the [expected] weights. *)
Definition is_weighted_sum (l : level) (known : signal) (expected : poly) (v : symbolic) : bool :=
  match at_level l v with
  | Some (d, f) => has_weights P g known (times_divisor P d expected) f
  | None => false
  end.

End Symbolic.
