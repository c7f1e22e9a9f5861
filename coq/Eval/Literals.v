(** A table of a program's literals, so that a domain works each of them out once, and not at
    every turn of a loop. Not trusted. *)
From Coq Require Import ZArith QArith Bool List FMapPositive.
From Certgen Require Import C.Syntax C.Memory.
Import ListNotations.

Definition literal_key := (precision * Q * constant)%type.

Fixpoint literals_in (e : expr) (rest : list literal_key) : list literal_key :=
  match e with
  | Ereal p written meant => (p, written, meant) :: rest
  | Eload _ a | Ereal_fn _ _ a | Eto_int _ a | Eto_real _ a | Einput _ a => literals_in a rest
  | Eint_op _ _ a b | Ereal_op _ _ a b | Ecompare _ a b | Eshift a _ b | Edistance _ a b =>
      literals_in a (literals_in b rest)
  | Econd test a b => literals_in test (literals_in a (literals_in b rest))
  | _ => rest
  end.

Fixpoint literals_of (c : stmt) (rest : list literal_key) : list literal_key :=
  match c with
  | Sset _ e | Sstore _ _ e => literals_in e rest
  | Sseq a b => literals_of a (literals_of b rest)
  | Sif test a b | Sloop test a b => literals_in test (literals_of a (literals_of b rest))
  | Sblock _ a | Slocal _ _ a => literals_of a rest
  | Sreturn es | Scall _ _ es | Sdiscard es => fold_right literals_in rest es
  | _ => rest
  end.

Definition same_fraction (a b : Q) : bool := (Qnum a =? Qnum b)%Z && (Qden a =? Qden b)%positive.

Definition same_constant (a b : constant) : bool :=
  match a, b with
  | Rational p, Rational q | Cosine p, Cosine q => same_fraction p q
  | PiPower p j, PiPower q k => same_fraction p q && (j =? k)%Z
  | Root p r, Root q s => same_fraction p q && same_fraction r s
  | _, _ => false
  end.

Definition same_literal (a b : literal_key) : bool :=
  precision_beq (fst (fst a)) (fst (fst b)) && same_fraction (snd (fst a)) (snd (fst b))
  && same_constant (snd a) (snd b).

Lemma same_fraction_sound a b : same_fraction a b = true -> a = b.
Proof. destruct a, b. intros [?%Z.eqb_eq ?%Pos.eqb_eq]%andb_prop. now f_equal. Qed.

Lemma same_literal_sound a b : same_literal a b = true -> a = b.
Proof.
  destruct a as [[p written] meant], b as [[p' written'] meant'].
  intros [[?%internal_precision_dec_bl ?%same_fraction_sound]%andb_prop same]%andb_prop.
  f_equal; [now f_equal|]. destruct meant, meant'; try discriminate; cbn in same;
    rewrite ?andb_true_iff, ?Z.eqb_eq in same; f_equal; intuition auto using same_fraction_sound.
Qed.

Section Table.
Context {T : Type} (f : precision -> Q -> constant -> T).

Definition slot (k : literal_key) : positive := N.succ_pos (Z.abs_N (Qnum (snd (fst k)))).

Definition bucket (table : PositiveMap.t (list (literal_key * T))) (key : positive) :=
  match PositiveMap.find key table with Some entries => entries | None => [] end.

Definition recall (table : PositiveMap.t (list (literal_key * T))) (k : literal_key) : T :=
  match find (fun entry => same_literal (fst entry) k) (bucket table (slot k)) with
  | Some (_, result) => result
  | None => f (fst (fst k)) (snd (fst k)) (snd k)
  end.

Definition table_for (keys : list literal_key) :=
  fold_right (fun k table =>
    PositiveMap.add (slot k) ((k, recall table k) :: bucket table (slot k)) table)
    (PositiveMap.empty _) keys.

(** [f], computed in advance for the literals of [p]. *)
Definition remembering (p : program) : precision -> Q -> constant -> T :=
  let table := table_for (fold_right (fun named => literals_of (body (snd named))) [] p) in
  fun precision written meant => recall table (precision, written, meant).

Lemma recall_sound keys :
  forall k, recall (table_for keys) k = f (fst (fst k)) (snd (fst k)) (snd k).
Proof.
  induction keys as [|added keys others]; intros k; unfold recall at 1, bucket at 1;
    cbn [table_for fold_right].
  - now rewrite PositiveMap.gempty.
  - fold (table_for keys). destruct (Pos.eq_dec (slot k) (slot added)) as [same|].
    + rewrite same, PositiveMap.gss, <- same. cbn [find fst].
      destruct (same_literal added k) eqn:found; [apply same_literal_sound in found as ->|];
        apply others.
    + rewrite PositiveMap.gso by assumption. apply others.
Qed.

Theorem remembering_sound p precision written meant :
  remembering p precision written meant = f precision written meant.
Proof. apply recall_sound. Qed.

End Table.
