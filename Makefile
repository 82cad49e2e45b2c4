# The usual targets (all, install, installcheck, clean) come from PGXS. Those in STANDALONE
# install the packages they need and use a throwaway server, so they must work without PGXS.

PG_CONFIG ?= pg_config
STANDALONE = demo psql try bench dist deb lint format fuzz check-exchange check-report test \
	dashboard check-superset \
	$(addprefix test-,operations races restore limits memory citus portable upgrade install sanitizers valgrind fuzz try)

ifneq ($(filter-out $(STANDALONE),$(or $(MAKECMDGOALS),all)),)

SOURCES = $(sort $(wildcard src/*/*.c src/*/*/*.c))

EXTENSION = bayes
MODULE_big = bayes
OBJS = $(SOURCES:.c=.o)
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" bayes.control)
DATA = $(wildcard bayes--*.sql)
DATA_built = build/bayes--$(EXTVERSION).sql \
	$(patsubst src/sql/updates/%.sql,build/bayes--%--$(EXTVERSION).sql,$(wildcard src/sql/updates/*.sql))
REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --load-extension=bayes --encoding=UTF8 --no-locale
EXTRA_CLEAN = $(OBJS:.o=.d) build vote.html

PG_CPPFLAGS = -Isrc
SHLIB_LINK = -lm

# The JIT has nothing to gain from inlining these functions, and bitcode would require clang.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PGXS not found: run scripts/helpers/install-packages, or set PG_CONFIG)
endif
include $(PGXS)
include src/sql/scripts.mk

# A server built elsewhere can name a compiler, or warnings, that this machine does not have.
ifeq ($(shell command -v $(firstword $(CC))),)
CC = cc
endif
if_supported = $(shell $(CC) -Werror $(1) -fsyntax-only -xc /dev/null 2>/dev/null && echo $(1))
override CFLAGS := $(filter-out -Wmissing-variable-declarations,$(CFLAGS))
ifneq ($(findstring clang,$(shell $(CC) --version)),)
override CFLAGS += -Wno-unknown-warning-option -Wno-ignored-optimization-argument \
	-Wno-ignored-attributes
endif

# It can also expect xlocale.h, which glibc has dropped. This stand-in is searched last.
override CPPFLAGS += -idirafter build/include
build/include/xlocale.h:
	@mkdir -p $(@D)
	@echo '#include <locale.h>' >$@

# Fused multiply-adds round differently, which would let learnt graphs differ between machines.
# At -O2, gcc's default cost model skips any loop whose length it does not know.
override CFLAGS += -Wno-declaration-after-statement -ffp-contract=off -ftree-vectorize \
	$(call if_supported,-fvect-cost-model=dynamic)

# Only the entry points are exported, so no name can clash with the server's or another
# extension's. PostgreSQL does this itself from version 16.
ifeq ($(MAJORVERSION),15)
override CFLAGS += -fvisibility=hidden
override CPPFLAGS += -DPGDLLEXPORT=__attribute__\(\(visibility\(\"default\"\)\)\)
endif

%.o: %.c
	$(CC) $(CFLAGS) $(CPPFLAGS) -MMD -MP -c -o $@ $<

-include $(OBJS:.o=.d)

# Objects made for another server, or with other flags, must never be linked. This file changes
# only when the command does.
$(OBJS): build/flags
build/flags: export COMMAND = $(VERSION) $(CC) $(CFLAGS) $(CPPFLAGS)
build/flags: FORCE
	@mkdir -p build
	@echo "$$COMMAND" | cmp -s - $@ || echo "$$COMMAND" >$@

# The checks of scripts/helpers/lint that need the server's flags, a target a file so that -j applies.
WARNING_CHECKS = $(addprefix warnings/,$(SOURCES) $(wildcard fuzz/*.c))
TIDY_CHECKS = $(addprefix tidy/,$(SOURCES) $(wildcard fuzz/*.c))

check-c: $(WARNING_CHECKS) $(TIDY_CHECKS)
$(OBJS) $(WARNING_CHECKS) $(TIDY_CHECKS): | build/include/xlocale.h

$(WARNING_CHECKS): warnings/%:
	$(CC) $(CFLAGS) $(CPPFLAGS) -Wall -Werror -c -o /dev/null $*

# How many steps the analyzer follows in a function. Clang's own 225000 takes four times as long.
TIDY_STEPS = 30000

$(TIDY_CHECKS): tidy/%:
	clang-tidy --quiet $* -- -isystem $(includedir_server) $(CPPFLAGS) -O2 -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_STEPS)

.PHONY: FORCE check-c $(WARNING_CHECKS) $(TIDY_CHECKS)

endif

test:
	@scripts/helpers/with-server scripts/tests/test $(T)

test-operations:
	@scripts/tests/test-operations

test-races:
	@scripts/tests/test-races
	@scripts/tests/test-locks

test-restore:
	@scripts/tests/test-restore

test-limits:
	@scripts/tests/test-limits $(T)

test-memory:
	@scripts/tests/test-memory

test-citus:
	@scripts/tests/test-citus

test-portable:
	@scripts/tests/test-portable $(T)

test-upgrade:
	@scripts/tests/test-upgrade $(or $(FROM),15) $(or $(TO),18)

test-install:
	@scripts/tests/test-install

dist:
	@scripts/packaging/dist build

deb:
	@scripts/packaging/deb build

test-sanitizers:
	@scripts/tests/test-sanitizers $(T)

test-valgrind:
	@scripts/tests/test-valgrind $(T)

test-fuzz:
	@scripts/tests/fuzz quick $(T)

fuzz:
	@scripts/tests/fuzz $(or $(FUZZ_SECONDS),600) $(T)

demo:
	@scripts/helpers/with-server psql -Xq -f demo/demo.sql

# Under make -C, PWD is still the caller's directory, where \copy should look for files.
psql:
	@cd "$(or $(PWD),.)" && exec "$(CURDIR)/scripts/helpers/with-server" "$(CURDIR)/scripts/helpers/prompt"

try:
	@cd "$(or $(PWD),.)" && exec "$(CURDIR)/scripts/helpers/try"

test-try:
	@scripts/tests/test-try

bench:
	@scripts/helpers/with-server bench/run $(B)

check-exchange:
	@scripts/helpers/with-server scripts/tests/check-exchange

check-report:
	@scripts/helpers/with-server scripts/tests/check-report $(OUT)

dashboard:
	@mkdir -p build
	@python3 -m zipfile --create build/dashboard.zip demo/superset
	@echo build/dashboard.zip

check-superset: dashboard
	@scripts/helpers/with-server scripts/tests/check-superset build/dashboard.zip

lint:
	@scripts/helpers/lint

format:
	@scripts/helpers/format

.PHONY: $(STANDALONE)
