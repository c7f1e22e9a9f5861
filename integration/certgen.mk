# Keeps a certificate beside each C file in CERTIFIED. In your Makefile:
#
#     CERTIFIED := src/poisson.c src/stencil.c
#     CERTGEN_FLAGS := -I include
#     include certgen.mk
#
# `make certificates` emits again those whose sources have changed, and `make check-certificates`
# has Coq check them too. Both work under `make -j`.

CERTGEN ?= certgen
CERTIFICATES := $(CERTIFIED:.c=.cert)
certgen_default_goal := $(.DEFAULT_GOAL)

certificates: $(CERTIFICATES:=/build/emitted)
check-certificates: $(CERTIFICATES:=/build/checked)

# The stamps are made only on success, so a refuted claim fails every time.
%.cert/build/emitted: %.c
	$(CERTGEN) emit $(CERTGEN_FLAGS) $< -o $*.cert --depfile $@.d
	@touch $@

%.cert/build/checked: %.cert/build/emitted
	$(CERTGEN) check $*.cert
	@touch $@

# Each depfile lists the headers and the contracts that its certificate was emitted from.
-include $(CERTIFICATES:=/build/emitted.d)
$(foreach spec,$(wildcard $(CERTIFIED:.c=.spec)),$(eval $(spec:.spec=.cert)/build/emitted: $(spec)))

.PHONY: certificates check-certificates
.PRECIOUS: %.cert/build/emitted
.DEFAULT_GOAL := $(certgen_default_goal)
