# make            builds build/clustering.so and installs nothing
# make setup      installs what the build, the demo and the tests need
# make demo       clusters Fisher's iris in the sqlite3 shell
# make install    puts the library, header and recipes under PREFIX; make uninstall removes them
# make static, amalgamation, dist, wheel, npm, windows   pack it: see docs/installing.md
# make test       runs the test suites
# make lint       runs the formatters, linters and type checks; make format rewrites the files
# make bench      races the peers; JOB=name runs some jobs only
# docs/dependability.md lists the other checks.

BUILD ?= build
SQLITE ?= sqlite3
CFLAGS ?= -O3 -g
CORES := $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory
PARALLEL = -s $(if $(findstring -j,$(MAKEFLAGS)),,-j$(CORES))

# Results must have the same bits on every processor, so no operations may be fused or reordered.
LANGUAGE = -std=c11 -D_GNU_SOURCE -Iext
NUMERICS = -ffp-contract=off -fno-math-errno -fno-trapping-math
WARNINGS = -Wall -Wextra -Wconversion -Wshadow
COMPILE = $(CC) $(LANGUAGE) $(NUMERICS) $(PLATFORM_FLAGS) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP

SOURCES := $(sort $(shell find ext -name '*.c'))
# A file named kernels.c is compiled as portable C, and once more for each of these.
INSTRUCTION_SETS = avx512 avx2 neon
KERNEL_SOURCES := $(filter %/kernels.c,$(SOURCES))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) \
  $(foreach set,$(INSTRUCTION_SETS),$(KERNEL_SOURCES:%.c=$(BUILD)/%_$(set).o))
CORE_OBJECTS := $(filter $(BUILD)/ext/core/%,$(OBJECTS))

MACHINE := $(shell $(CC) -dumpmachine)
ifneq ($(findstring mingw,$(MACHINE)),)
LIBRARY := $(BUILD)/clustering.dll
SHARED = -shared -static -s
# GCC does not align Windows' stack for AVX, so the assembler must not rely on that.
PLATFORM_FLAGS = -Wa,-muse-unaligned-vector-move -Wno-float-conversion
else ifneq ($(findstring darwin,$(MACHINE)),)
LIBRARY := $(BUILD)/clustering.dylib
SHARED = -dynamiclib
else
LIBRARY := $(BUILD)/clustering.so
SHARED = -shared
endif

.PHONY: all setup demo clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(LIBRARY)

$(LIBRARY): $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED) -pthread -o $@ $^ -lm

$(BUILD)/ext/%.o: ext/%.c Makefile | $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -fPIC -fvisibility=hidden -c -o $@ $<

define KERNEL_RULE
$$(BUILD)/ext/%/kernels_$(1).o: ext/%/kernels.c Makefile | $$(filter setup,$$(MAKECMDGOALS))
	@mkdir -p $$(@D)
	$$(COMPILE) -DSIMD_$(1) $$(FLAGS_$(1)) $$(WARNINGS) -fPIC -fvisibility=hidden -c -o $$@ $$<
endef
$(foreach set,$(INSTRUCTION_SETS),$(eval $(call KERNEL_RULE,$(set))))

# Under make -j, what follows setup on the command line must wait for it.
AFTER_SETUP = $(filter setup,$(MAKECMDGOALS))

setup:
	@sh tests/tools/packages.sh build

demo: $(AFTER_SETUP)
	@$(MAKE) $(PARALLEL) all
	@$(SQLITE) -bail :memory: < examples/iris.sql

include ext/packaging/packaging.mk
include tests/tests.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/ext $(BUILD)/tests -name '*.d' 2>/dev/null)
