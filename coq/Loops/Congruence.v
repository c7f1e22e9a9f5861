(** Shows that two terms are equal when they differ only in integers that are equal, and in cases
    that the context decides. Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Certgen Require Import C.Memory Loops.Sum Loops.Regions Loops.Operations Loops.Summaries.

(** Two cases for each quotient, where [Z.quot_rem_to_equations] would give [lia] a dozen. *)
Lemma by_literal a c : let q := Z.quot a (Zpos c) in let r := Z.rem a (Zpos c) in
  (a = Zpos c * q + r /\ (0 <= a /\ 0 <= r < Zpos c \/ a < 0 /\ Zneg c < r <= 0))%Z.
Proof. cbv zeta. Z.quot_rem_to_equations. lia. Qed.

Ltac name_quotient a c :=
  let known := fresh in let q := fresh "q" in let r := fresh "r" in
  pose proof (by_literal a c) as known; cbv zeta in known;
  set (q := Z.quot a (Zpos c)) in *; set (r := Z.rem a (Zpos c)) in *; clearbody q r.

Ltac with_quotients :=
  repeat match goal with
         | |- context [Z.quot ?a (Zpos ?c)] => name_quotient a c
         | |- context [Z.rem ?a (Zpos ?c)] => name_quotient a c
         | _ : context [Z.quot ?a (Zpos ?c)] |- _ => name_quotient a c
         | _ : context [Z.rem ?a (Zpos ?c)] |- _ => name_quotient a c
         end;
  Z.quot_rem_to_equations; lia.

Ltac without_quotients :=
  repeat match goal with
         | fact : context [Z.quot] |- _ => clear fact
         | fact : context [Z.rem] |- _ => clear fact
         end;
  lia.

(** [lia], which takes a product for an unknown, and knows nothing of quotients by itself. *)
Ltac arith :=
  lazymatch goal with
  | |- context [Z.quot] => with_quotients
  | |- context [Z.rem] => with_quotients
  | _ : context [Z.quot] |- _ => first [without_quotients | with_quotients]
  | _ : context [Z.rem] |- _ => first [without_quotients | with_quotients]
  | |- _ => lia
  end.

Ltac split_facts := repeat match goal with both : _ /\ _ |- _ => destruct both end.

(** For positions in rows of unknown length: the equations in the context are put in. *)
Ltac by_equations :=
  split_facts;
  repeat match goal with
         | other : ?P |- _ =>
             lazymatch P with @eq Z _ _ => fail | _ => idtac end;
             let sort := type of P in constr_eq sort Prop; clear other
         end;
  nia.

Ltac real_ring := repeat rewrite ?plus_IZR, ?minus_IZR, ?mult_IZR, ?opp_IZR; unfold Rdiv; ring.

Lemma apply_equal {A B} (f g : A -> B) a b : f = g -> a = b -> f a = g b.
Proof. congruence. Qed.

Lemma implication_equal (P P' Q Q' : Prop) : P = P' -> Q = Q' -> (P -> Q) = (P' -> Q').
Proof. now intros <- <-. Qed.

Lemma sum_equal low low' high high' f g :
  low = low' /\ high = high' -> (forall i, (low <= i < high)%Z -> f i = g i) ->
  sum low high f = sum low' high' g.
Proof. intros [<- <-]. apply sum_ext. Qed.

Lemma when_holds {A} (Q : A -> Prop) (P : Prop) yes no : P -> (P -> Q yes) -> Q (when P yes no).
Proof. intros. rewrite when_true; auto. Qed.

Lemma when_fails {A} (Q : A -> Prop) (P : Prop) yes no : ~ P -> Q no -> Q (when P yes no).
Proof. intros. now rewrite when_false. Qed.

Lemma equal_statements (P Q : Prop) : P -> P = Q -> Q.
Proof. now intros ? <-. Qed.

Ltac about_reals P :=
  lazymatch P with
  | ~ ?Q => about_reals Q
  | ?relation ?x _ => let t := type of x in constr_eq t R
  end.

(** For the conditionals of a contract. *)
Ltac split_test test :=
  lazymatch test with
  | context [if ?inner then _ else _] => split_test inner; cbv iota
  | _ => destruct test eqn:?; try (exfalso; first [arith | lra])
  end.

Ltac same :=
  let by_parts _ :=
    lazymatch goal with |- ?f ?a = ?g ?b => refine (apply_equal f g a b _ _); same end in
  lazymatch goal with
  | |- ?x = ?y =>
      tryif constr_eq x y then exact eq_refl else
      lazymatch goal with
      | |- @eq Z _ _ => first [arith | by_equations | by_parts ()]
      | |- (if ?test then _ else _) = _ => split_test test; same
      | |- _ = (if ?test then _ else _) => split_test test; same
      | |- sum _ _ _ = sum _ _ _ => apply sum_equal; [arith | intros ? ?; same]
      | |- (- IZR _)%R = IZR _ => rewrite <- opp_IZR; same
      | |- IZR _ = (- IZR _)%R => rewrite <- opp_IZR; same
      | |- (_ -> _) = (_ -> _) => apply implication_equal; same
      | |- (forall _, _) = _ => reflexivity
      | |- @eq R _ _ => first [by_parts () | real_ring]
      | |- _ => by_parts ()
      end
  end.

(** The goal, from a proof of much the same. *)
Ltac transfer proof := refine (equal_statements _ _ proof _); same.

Ltac recall :=
  match goal with
  | fact : ?relation _ _ |- ?relation _ _ => transfer fact
  | fact : ~ ?relation _ _ |- ~ ?relation _ _ => transfer fact
  end.

Ltac evident :=
  lazymatch goal with |- ?P =>
    tryif about_reals P then first [assumption | recall | lra] else arith end.

(** Goes on with [next] in each case of [when P yes no] that can occur. The goal is [Q] of it. *)
Ltac by_cases Q P yes no next :=
  tryif (refine (when_holds Q P yes no _ _); [evident|])
  then (lazymatch P with context [@eq Z] => intro | _ => intros _ end; cbv beta; next)
  else tryif (refine (when_fails Q P yes no _ _); [evident|]) then (cbv beta; next)
  else (refine (when_cases Q P yes no _ _); intro; cbv beta; next).

Ltac split_given relation given wanted next :=
  lazymatch given with
  | when ?P ?yes ?no => by_cases (fun x => relation x wanted) P yes no next
  end.

Ltac split_wanted relation given wanted next :=
  lazymatch wanted with
  | when ?P ?yes ?no => by_cases (fun x => relation given x) P yes no next
  end.

Ltac split_tests :=
  cbv beta; repeat lazymatch goal with |- context [if ?test then _ else _] => split_test test end.

(** One more term of a sum, or one more step of a real that moves in equal steps. *)
Ltac accumulated :=
  repeat match goal with
         | |- ?old = ?new =>
             match new with context [sum ?low ?high ?term] =>
               lazymatch old with context [sum low high term] => fail | _ => idtac end;
               first [ rewrite (sum_empty low high term) by arith
                     | lazymatch high with (?k + 1)%Z =>
                         lazymatch old with context [sum low k term] => idtac end;
                         rewrite (sum_next low k term) by arith
                       end ]
             end
         end;
  split_tests; real_ring.

Lemma sum_step low k high term : (high = k + 1 /\ low <= k)%Z ->
  sum low high term = (sum low k term + term k)%R.
Proof. intros [-> ?]. now apply sum_next. Qed.

(** The newest cell of an array of running sums. *)
Ltac extended :=
  split_facts; subst;
  lazymatch goal with
  | |- ?old = (_ + sum ?low ?high ?term)%R =>
      lazymatch old with
      | context [sum low ?k term] => rewrite (sum_step low k high term) by arith
      | _ => rewrite (sum_step low low high term), (sum_empty low low) by arith
      end
  | |- _ => idtac
  end;
  split_tests; real_ring.

(** The block of a row is the one that the directory has for it. *)
Ltac same_block :=
  lazymatch goal with
  | |- ?b = @number_of ?V (when ?P ?yes ?no) =>
      by_cases (fun x => b = @number_of V x) P yes no ltac:(idtac; same_block)
  | |- _ => cbv [number_of]; same
  end.

Ltac same_value :=
  lazymatch goal with
  | |- Vpointer _ _ = Vpointer (number_of _) _ => apply f_equal2; [same_block | same]
  | |- Vreal ?x = Vreal ?y =>
      refine (f_equal Vreal _);
      lazymatch y with
      | context [sum] => first [accumulated | same | extended]
      | _ => first [same | accumulated | extended]
      end
  | |- _ => same
  end.

(** Proves that a cell, given as nested [when]s, holds some value. *)
Ltac same_cell :=
  lazymatch goal with
  | |- Some _ = Some _ => refine (f_equal Some _); same_value
  | |- @eq ?A ?given ?wanted => split_given (@eq A) given wanted ltac:(idtac; same_cell)
  end.

Lemma agrees_equal {V} (given wanted : option (value V)) : given = wanted -> agrees given wanted.
Proof. now intros ->. Qed.

Lemma agrees_unknown {V} (given : option (value V)) : agrees given None.
Proof. easy. Qed.

(** A cell that holds a real holds the real that it holds. *)
Ltac some_real real_in cell :=
  lazymatch cell with
  | when ?P ?yes ?no =>
      by_cases (fun x => agrees x (Some (Vreal (real_in x)))) P yes no
        ltac:(idtac; lazymatch goal with |- agrees ?rest _ => some_real real_in rest end)
  | Some _ => exact (agrees_equal cell cell eq_refl)
  end.

(** Two states of an array share what lies under their latest writes, so that is never opened. *)
Ltac agreeing :=
  lazymatch goal with
  | |- agrees _ None => apply agrees_unknown
  | |- agrees ?cell (Some (Vreal (@real_of ?V ?M ?cell))) => some_real (@real_of V M) cell
  | |- @agrees ?V ?given ?wanted =>
      tryif constr_eq given wanted then exact (agrees_equal given given eq_refl) else
      let open_given _ := split_given (@agrees V) given wanted ltac:(idtac; agreeing) in
      let open_wanted _ := split_wanted (@agrees V) given wanted ltac:(idtac; agreeing) in
      lazymatch constr:((given, wanted)) with
      | (when _ _ _, when _ _ _) =>
          lazymatch wanted with context [given] => open_wanted () | _ => open_given () end
      | (_, when _ _ _) => open_wanted ()
      | _ => apply agrees_equal; same_cell
      end
  end.
