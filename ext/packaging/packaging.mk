# Installing and packing. The top Makefile includes this file.

PREFIX ?= /usr/local
PYTHON ?= python3
VERSION := $(shell sed -n 's/.*SQLITE_CLUSTERING_VERSION "\(.*\)"/\1/p' ext/clustering.h)
NAME = sqlite-clustering-$(VERSION)
PLATFORM = $(NAME)-$(MACHINE)
DIST = $(BUILD)/dist
ROOT = $(DESTDIR)$(PREFIX)
RECIPES = $(wildcard sql/*.sql)

.PHONY: install uninstall amalgamation static dist wheel npm windows print-version print-library

print-version:
	@echo $(VERSION)

print-library:
	@$(MAKE) $(PARALLEL) all >&2
	@echo $(LIBRARY)

install:
	@$(MAKE) $(PARALLEL) all
	install -d '$(ROOT)/lib' '$(ROOT)/include' '$(ROOT)/share/sqlite-clustering'
	install -m 755 $(LIBRARY) '$(ROOT)/lib'
	install -m 644 ext/clustering.h '$(ROOT)/include'
	install -m 644 $(RECIPES) '$(ROOT)/share/sqlite-clustering'

uninstall:
	rm -f '$(ROOT)/lib/$(notdir $(LIBRARY))' '$(ROOT)/include/clustering.h' \
	  $(RECIPES:sql/%='$(ROOT)/share/sqlite-clustering/%')
	-rmdir '$(ROOT)/share/sqlite-clustering'

AMALGAMATION = $(BUILD)/amalgamation/clustering.c
amalgamation: $(AMALGAMATION)
$(AMALGAMATION): ext/packaging/amalgamate.py $(SOURCES) $(shell find ext -name '*.h' -o -name '*.inc')
	@mkdir -p $(@D)
	@$(PYTHON) $< $(SOURCES) > $@
	cp ext/clustering.h $(@D)

# From the amalgamation, so that no name of ours can clash with a program's.
static: $(BUILD)/libclustering.a
$(BUILD)/libclustering.a: $(AMALGAMATION)
	$(CC) -DSQLITE_CORE $(CPPFLAGS) $(CFLAGS) $(PLATFORM_FLAGS) -fPIC -c -o $(@:.a=.o) $<
	$(AR) rcs $@ $(@:.a=.o)

dist: $(AMALGAMATION)
	rm -rf $(DIST)/$(PLATFORM)
	@$(MAKE) install DESTDIR= PREFIX=$(DIST)/$(PLATFORM)
	cp -R README.md docs $(DIST)/$(PLATFORM)
	tar -C $(DIST) -czf $(DIST)/$(PLATFORM).tar.gz $(PLATFORM)
	tar -C $(BUILD) -czf $(DIST)/$(NAME)-amalgamation.tar.gz amalgamation/clustering.c amalgamation/clustering.h
	git archive --prefix=$(NAME)/ -o $(DIST)/$(NAME).tar.gz HEAD

wheel:
	$(PYTHON) -m pip wheel $(PIP_FLAGS) --no-deps -w $(DIST) ./ext/packaging/python
	rm -rf ext/packaging/python/build ext/packaging/python/*.egg-info

npm: NODE_LIBRARY = $(DIST)/npm/lib/$(shell node -p 'process.platform + "-" + process.arch')
npm:
	@$(MAKE) $(PARALLEL) all
	mkdir -p $(NODE_LIBRARY)
	cp $(LIBRARY) $(NODE_LIBRARY)
	cp README.md ext/packaging/node/* $(DIST)/npm
	cd $(DIST)/npm && npm pkg set version=$(VERSION) && npm pack --silent --pack-destination ..

# SQLite's two headers are the same on every platform.
windows:
	@sh tests/tools/packages.sh windows
	@$(MAKE) $(PARALLEL) all BUILD=$(BUILD)/windows CC=x86_64-w64-mingw32-gcc-posix \
	  CPPFLAGS='-idirafter /usr/include'
