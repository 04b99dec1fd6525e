# The targets that check the product. The top Makefile includes this file.

.PHONY: test sanitize sanitize-threads test-emulated test-no-threads test-versions test-aarch64 test-arm test-windows \
  test-amalgamation test-packages coverage fuzz lint format bench

TOOLS = build/tools
SUITES := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/core/test_*.c tests/sql/test_*.c tests/faults/test_*.c)))
SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
TEST_FLAGS = -Itests -DFAULTY_EXTENSION='"$(BUILD)/faults/clustering.so"' \
  -DEXTENSION='"$(LIBRARY)"' -DSHELL_PROGRAM='"$(SQLITE)"'

$(BUILD)/tests/%.o: tests/%.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) -O1 -Wall -Wno-psabi -fPIC -c -o $@ $<

$(BUILD)/tests/core/test_%: $(BUILD)/tests/core/test_%.o $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ -lcmocka -lm

$(BUILD)/tests/sql/test_%: $(BUILD)/tests/sql/test_%.o $(SUPPORT)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ -lcmocka -lsqlite3 -lm

# The sweeps load a library of the same objects, whose calls of these go to the test program.
WRAPPED = -Wl,--wrap=malloc,--wrap=realloc,--wrap=calloc,--wrap=free
$(BUILD)/faults/clustering.so: $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(WRAPPED) -shared -pthread -o $@ $^ -lm

$(BUILD)/tests/faults/test_sweeps: $(BUILD)/tests/faults/faults.o | $(BUILD)/faults/clustering.so
$(BUILD)/tests/faults/test_%: $(BUILD)/tests/faults/test_%.o $(BUILD)/tests/faults/scenarios.o $(SUPPORT)
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic -pthread -o $@ $^ -lcmocka -lsqlite3 -lm

# SUITE=name runs only the suites with that in their path. RUN is what starts them, such as qemu.
CHOSEN_SUITES = $(filter-out $(addprefix %/test_,$(SUITES_LEFT_OUT)), \
  $(foreach suite,$(SUITES),$(if $(findstring $(or $(SUITE),test),$(suite)),$(suite))))

build/locales/de_DE.UTF-8:
	@mkdir -p $(@D)
	localedef -i de_DE -f UTF-8 $@

test: $(AFTER_SETUP)
	@$(MAKE) $(PARALLEL) all build/locales/de_DE.UTF-8 $(CHOSEN_SUITES)
	@$(MAKE) $(PARALLEL) -k --output-sync $(CHOSEN_SUITES:%=%.run)

%.run:
	@$(RUN) $*

SANITIZERS = -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

# The shell is not built with sanitizers, and they need more address space than the limits allow.
sanitize:
	@$(MAKE) test BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g $(SANITIZERS)' SUITES_LEFT_OUT='shell limits'

# ThreadSanitizer may not cope with the kernel's address randomisation.
sanitize-threads:
	@$(MAKE) test BUILD=$(BUILD)/threads CFLAGS='-O2 -g -fsanitize=thread' SUITE=$(or $(SUITE),host) \
	  RUN='setarch -R'

test-emulated:
	@sh tests/tools/packages.sh emulation
	@$(MAKE) test BUILD=$(BUILD)/emulated SUITE=properties \
	  FLAGS_avx512='-include tests/emulation/avx512.h' \
	  SOURCES='$(filter-out %/dispatch.c,$(SOURCES)) tests/emulation/dispatch.c'

test-no-threads:
	@$(MAKE) test BUILD=$(BUILD)/no-threads SUITE=$(or $(SUITE),properties) CPPFLAGS=-DCLUSTERING_NO_THREADS

# The tests are built against the system's SQLite, and run with another. Shells differ in their output.
test-versions:
	@for version in 3.33 3; do \
	  micromamba create -q -y -p $(TOOLS)/sqlite-$$version -c conda-forge sqlite=$$version && \
	  $(TOOLS)/sqlite-$$version/bin/sqlite3 --version && \
	  $(MAKE) test RUN="env LD_LIBRARY_PATH=$(TOOLS)/sqlite-$$version/lib" SUITES_LEFT_OUT=shell || exit 1; \
	done

test-aarch64: TRIPLE = aarch64-linux-gnu
test-aarch64: DEBIAN = arm64
test-arm: TRIPLE = arm-linux-gnueabihf
test-arm: DEBIAN = armhf
test-aarch64 test-arm: FOREIGN = $(TOOLS)/$(DEBIAN)/usr/lib/$(TRIPLE)
test-aarch64 test-arm: QEMU = qemu-$* -L /usr/$(TRIPLE) \
  -E LD_LIBRARY_PATH=$(FOREIGN):$(TOOLS)/$(DEBIAN)/lib/$(TRIPLE):/usr/$(TRIPLE)/lib
test-aarch64 test-arm: test-%: all
	@sh tests/tools/packages.sh foreign
	@[ -d $(FOREIGN) ] || sh tests/tools/foreign_libraries.sh $(DEBIAN) $(TOOLS)/$(DEBIAN)
	@$(MAKE) test BUILD=$(BUILD)/$* CC=$(TRIPLE)-gcc SUITES_LEFT_OUT='shell limits sweeps' \
	  CPPFLAGS='-idirafter $(TOOLS)/$(DEBIAN)/usr/include' LDFLAGS=-L$(FOREIGN) RUN='$(QEMU)'
	@sh tests/tools/same_labels.sh $(BUILD)/$*/clustering.so $(QEMU) $(TOOLS)/$(DEBIAN)/usr/bin/sqlite3

test-windows: windows all
	micromamba create -q -y -p $(TOOLS)/windows --platform win-64 -c conda-forge sqlite
	@sh tests/tools/packages.sh wine
	! objdump -p $(BUILD)/windows/clustering.dll | grep 'DLL Name' | grep -vi 'kernel32\|msvcrt'
	WINEDEBUG=-all WINEPREFIX=$(CURDIR)/$(TOOLS)/wine sh tests/tools/same_labels.sh \
	  $(BUILD)/windows/clustering.dll wine $(TOOLS)/windows/Library/bin/sqlite3.exe

# Built with no flags of ours, it must give the same digits as the library.
# Saves come last, as they add columns.
RUN_SCENARIOS = (grep -v cluster_save tests/faults/scenarios.sql; grep cluster_save tests/faults/scenarios.sql) | \
  sed 's/^[A-Z].*/&;/' | cat tests/faults/tables.sql - | $(SQLITE) -bail -cmd
test-amalgamation: all $(AMALGAMATION)
	$(CC) -O2 -Wall -Werror -shared -fPIC -pthread -o $(AMALGAMATION:.c=.so) $(AMALGAMATION) -lm
	$(RUN_SCENARIOS) '.load $(LIBRARY)' > $(BUILD)/scenarios.txt
	$(RUN_SCENARIOS) '.load $(AMALGAMATION:.c=.so)' | cmp - $(BUILD)/scenarios.txt

test-packages: $(TOOLS)/lint
	@sh tests/tools/packages_work.sh $(CURDIR)/$(TOOLS)/lint/bin/python

# Code for an instruction set that this processor lacks is left out.
coverage:
	@sh tests/tools/packages.sh coverage
	@find $(BUILD)/coverage -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) test BUILD=$(BUILD)/coverage CFLAGS='-O2 -fno-early-inlining --coverage' \
	  SUITES_LEFT_OUT=limits
	gcovr -r . --object-directory . $(BUILD)/coverage/ext --filter ext/ --html-details $(BUILD)/coverage/index.html \
	  $(if $(shell grep -m1 avx512bw /proc/cpuinfo),,--exclude ext/core/simd/avx512.inc) \
	  --gcov-ignore-parse-errors --print-summary --fail-under-line 95 --fail-under-branch 90

C_FILES = $(sort $(shell find ext tests examples -name '*.[ch]' -o -name '*.inc'))
PYTHON_FOLDERS = tests examples ext/packaging
TIDY_FILES = $(filter %.c,$(C_FILES))

$(TOOLS)/lint: tests/tests.mk
	@sh tests/tools/packages.sh lint
	micromamba create -q -y -p $@ -c conda-forge ruff mypy pip setuptools types-setuptools
	npm install --silent --prefix $@ typescript@5 @types/node@20 @types/better-sqlite3
	@touch $@

lint: $(TOOLS)/lint
	@echo clang-format
	@clang-format --dry-run -Werror $(C_FILES)
	$(TOOLS)/lint/bin/ruff check --config tests/ruff.toml $(PYTHON_FOLDERS)
	$(TOOLS)/lint/bin/ruff format --config tests/ruff.toml --check $(PYTHON_FOLDERS)
	$(TOOLS)/lint/bin/mypy --strict $(shell git ls-files 'ext/*.py' 'examples/*.py')
	$(TOOLS)/lint/node_modules/.bin/tsc -p tests/tsconfig.json
	@for compiler in gcc clang; do \
	  $(MAKE) $(PARALLEL) all BUILD=$(BUILD)/$$compiler CC=$$compiler CFLAGS='-O2 -Werror' || exit 1; \
	done
	$(TOOLS)/lint/bin/python tests/tools/dependencies.py $(BUILD)/gcc
	@echo clang-tidy
	@printf '%s\n' $(TIDY_FILES) | xargs -P $(CORES) -I FILE \
	  clang-tidy --quiet --extra-arg=-fno-caret-diagnostics FILE -- $(LANGUAGE) \
	  $(subst ',,$(subst ",\",$(TEST_FLAGS)))

format: $(TOOLS)/lint
	@clang-format -i $(C_FILES)
	$(TOOLS)/lint/bin/ruff format --config tests/ruff.toml $(PYTHON_FOLDERS)

PEERS = python=3.13 numpy scipy scikit-learn pillow fastcluster mlpack kmedoids

$(TOOLS)/peers: tests/tests.mk
	@sh tests/tools/packages.sh bench
	micromamba create -q -y -p $@ -c conda-forge $(PEERS)
	@touch $@

$(BUILD)/bench/time_statement: tests/bench/time_statement.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -lsqlite3

bench: $(TOOLS)/peers
	@$(MAKE) $(PARALLEL) all $(BUILD)/bench/time_statement
	BUILD=$(BUILD) $(TOOLS)/peers/bin/python tests/bench/bench.py $(JOB)

FUZZ_TARGETS = cells vectors options models source
FUZZ_SECONDS = 900

$(BUILD)/fuzzer: tests/fuzz/fuzz.c $(OBJECTS)
	$(CC) $(LANGUAGE) $(CFLAGS) -fsanitize=fuzzer -pthread -o $@ $^ -lsqlite3 -lm

# The corpora stay in build/fuzz from run to run. So does each input that fails.
fuzz:
	@sh tests/tools/packages.sh fuzz
	@$(MAKE) $(PARALLEL) all
	@$(MAKE) $(PARALLEL) $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz CC=clang \
	  CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link'
	@$(SQLITE) :memory: '.load $(LIBRARY)' '.read tests/reference/models_of_format_1.sql' \
	  '.cd $(BUILD)/fuzz' '.read $(CURDIR)/tests/fuzz/seeds.sql'
	@$(MAKE) $(PARALLEL) -k $(FUZZ_TARGETS:%=fuzz-%)

fuzz-%:
	@cd $(BUILD)/fuzz && FUZZ_TARGET=$* ./fuzzer $* -dict=dictionary -max_len=3000 -timeout=20 \
	  -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$*- > $*.log 2>&1 || { grep -v "^#[0-9]" $*.log | tail -40; exit 1; }
	@echo "$*: $$(tail -1 $(BUILD)/fuzz/$*.log)"
