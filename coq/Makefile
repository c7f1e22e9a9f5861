# Builds the library in place, for work on it: `make -C coq`, or `make -C coq Spec/Call.vo`.
# certgen itself compiles the library into its per-user cache.
SOURCES := $(sort $(shell find . -name '*.v' | sed 's|^\./||'))

all: $(SOURCES:.v=.vo)

%.vo: %.v
	coqc -q -noglob -Q . Certgen $<

.depend: $(SOURCES)
	@coqdep -Q . Certgen $^ > $@

clean:
	find . \( -name '*.vo*' -o -name '.*.aux' -o -name '.*.cache' -o -name .depend \) -delete

.PHONY: all clean
-include .depend
