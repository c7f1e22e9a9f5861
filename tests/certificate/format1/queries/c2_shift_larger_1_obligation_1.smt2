; Claim: x + 7 > x
; `unsat` confirms it. Derivatives are uninterpreted functions, and integers are taken as reals.
(set-logic QF_UFNRA)
(define-fun magnitude ((x Real)) Real (ite (< x 0.0) (- x) x))
(declare-const x Real)

; The claim, negated.
(assert (not (> (+ x 7.0) x)))
(check-sat)
