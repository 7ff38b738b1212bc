# make            builds build/omnijig, and build/omnijig-convert if Open CASCADE and Assimp are installed
# make demo       installs what is missing, builds, and plays an episode
# make test       the same set-up, then every test; SANITIZE=address,undefined runs them under the sanitizers
# make test-examples  installs the agent frameworks in build/frameworks, and runs their examples
# make lint       formatting, clang-tidy, the direction of includes, the scripts, and that docs/tools.md is current
# make fuzz       fuzzes each parser for FUZZ_RUNS inputs, from a fixed seed
# make races      runs the parallel code under ThreadSanitizer
# make soak       makes SOAK_CALLS calls to one server, and watches its memory; with SANITIZE=address, its leaks
# make bench      times omnijig beside its peers; ASSEMBLIES="a.json b.json" picks the inputs
# make install    honours PREFIX and DESTDIR
# make dist, deb  the source archive of the last commit, and a Debian package of it, in build/dist

PREFIX ?= /usr/local
BUILD ?= build$(if $(SANITIZE),/sanitize)
CFLAGS ?= -O3 -g
CXXFLAGS ?= -O1
# Built into the program, for the text in pictures.
FONT ?= $(firstword $(wildcard /usr/share/fonts/*/DejaVuSans.ttf /usr/share/fonts/*/*/DejaVuSans.ttf) DejaVuSans.ttf)
# Where Open CASCADE's headers are. Its libraries were renamed in 7.8.
OCCT ?= /usr/include/opencascade
OLD_OCCT := $(shell grep -s 'OCC_VERSION_STRING *"7\.[0-7]"' $(OCCT)/Standard_Version.hxx)
OCCT_LIBRARIES := $(if $(OLD_OCCT),-lTKSTEP -lTKSTEPBase,-lTKDESTEP) -lTKXSBase -lTKMesh \
	-lTKShHealing -lTKTopAlgo -lTKBRep -lTKGeomBase -lTKG3d -lTKMath -lTKernel
CONVERTER ?= $(if $(wildcard $(OCCT)/STEPControl_Reader.hxx),$(BUILD)/omnijig-convert)
FUZZ_RUNS ?= 1000000
SOAK_CALLS ?= 100000
RELEASE := omnijig-$(shell cut -s -d '"' -f 2 src/base/version.h)
JOBS := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 -Wno-format-nonliteral \
	-Wno-unused-parameter -Wno-missing-field-initializers -Wno-psabi $(if $(WERROR),-Werror)
# No fused multiply-add: results must have the same bits on every machine.
LANGUAGE := -std=c17 -D_GNU_SOURCE -pthread -ffp-contract=off -fno-math-errno -Isrc -I. -DFONT_FILE='"$(FONT)"'
GLUE_LANGUAGE := -std=c++17 -pthread -Isrc -isystem $(OCCT)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
LINK = $(CC) $(SANITIZERS) $(CFLAGS) $(LDFLAGS) -pthread $^ -o $@ -ljansson -lpng -lz -ldeflate -lqhull_r -ldl -lm

SOURCES := $(filter-out src/server/main.c src/convert/%,$(wildcard src/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),)
OBJECTS += $(patsubst %.c,$(BUILD)/%.avx2.o,$(wildcard src/*/*.simd.c))
endif
GLUE_FILES := $(wildcard src/convert/*.cpp)
CONVERTER_OBJECTS := $(patsubst %,$(BUILD)/%.o,$(basename $(wildcard src/convert/*.c) $(GLUE_FILES))) \
	$(filter $(BUILD)/src/base/% $(BUILD)/src/geometry/%,$(OBJECTS))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/*_test.c))
C_FILES := $(wildcard src/*/*.[ch] src/convert/*.[ch]pp tests/*/*.[ch] bench/*.c)
PYTHON_FILES := $(wildcard bench/*.py examples/*.py)

.PHONY: all demo test test-examples run-tests run-clients fuzz run-fuzzers races soak lint format docs bench dist deb install uninstall clean
.SECONDARY:

all: $(BUILD)/omnijig $(CONVERTER)

$(BUILD)/omnijig: $(BUILD)/src/server/main.o $(OBJECTS)
	$(LINK)

$(BUILD)/omnijig-convert: $(CONVERTER_OBJECTS)
	$(LINK) $(OCCT_LIBRARIES) -lassimp -lexpat -lzip -lstdc++

$(BUILD)/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) $(GLUE_LANGUAGE) $(filter-out %-prototypes,$(WARNINGS)) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

$(BUILD)/%.avx2.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -mavx2

# The newest Expat deprecates the only way in which older ones tell a line's number.
$(BUILD)/src/convert/%.o: WARNINGS += -Wno-deprecated-declarations
$(BUILD)/src/report/page.o: $(wildcard src/report/page/*)
$(BUILD)/src/server/resources.o $(BUILD)/src/server/manual.o: $(wildcard src/server/resources/*) docs/conventions.md
$(BUILD)/src/eval/inputs.o $(BUILD)/src/eval/part_agent.o: $(wildcard src/eval/prompts/*)

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(TEST_SUPPORT) $(OBJECTS)
	$(LINK) -lcmocka

$(BUILD)/bench/generate $(BUILD)/bench/load: %: %.o $(OBJECTS)
	$(LINK)

demo:
	@scripts/setup build
	@$(MAKE) -s $(JOBS) all
	@rm -rf $(BUILD)/demo
	$(BUILD)/omnijig demo --out $(BUILD)/demo

test:
	@scripts/setup test
	@$(MAKE) -s $(JOBS) --output-sync run-tests

# One target for each test program, so that they run side by side: `make run/tests/eval/score_test`.
C_RUNS := $(TESTS:$(BUILD)/%=run/%)
PORTABLE_RUNS := $(patsubst run/%,run-portable/%,$(filter run/tests/geometry/%,$(C_RUNS)))
RUNS := $(C_RUNS) $(PORTABLE_RUNS) run-clients
run-tests: $(RUNS)

$(RUNS): export OMNIJIG = $(abspath $(BUILD)/omnijig)
$(RUNS): export OMNIJIG_CONVERT = $(abspath $(BUILD)/omnijig-convert)
$(RUNS): export OMNIJIG_CACHE = $(abspath $(BUILD)/cache)
$(RUNS): export OMNIJIG_SOURCE = $(CURDIR)
# A sanitizer's own exit status would be 1, which the program gives for a fault that it found. And its guess at
# where Mesa's thread-local storage lies is now and then wrong, which crashes the leak check.
$(RUNS) run-fuzzers soak: export ASAN_OPTIONS = exitcode=99:intercept_tls_get_addr=0$(FASTER_ASAN)
$(RUNS) run-fuzzers soak: export UBSAN_OPTIONS = exitcode=99:print_stacktrace=1
$(RUNS) run-fuzzers soak: export LSAN_OPTIONS = suppressions=$(abspath tests/support/leaks.txt):print_suppressions=0

$(C_RUNS): run/%: $(BUILD)/% all
	$< 2>&1

$(PORTABLE_RUNS): run-portable/%: $(BUILD)/% all
	OMNIJIG_PORTABLE=1 $< 2>&1

run-clients: all
	node --test tests/*/*.test.mjs

test-examples:
	@scripts/setup examples
	@$(MAKE) -s $(JOBS) all
	OMNIJIG=$(abspath $(BUILD)/omnijig) OMNIJIG_FRAMEWORKS=$(abspath build/frameworks) \
		build/frameworks/openai_agents/bin/python -B tests/examples/frameworks_test.py

FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))

# Clang's check of pointers refuses NULL + 0, which is the end of every empty array.
fuzz:
	@scripts/setup fuzz
	@$(MAKE) -s $(JOBS) --output-sync run-fuzzers CC=clang BUILD=$(BUILD)/fuzz SANITIZE=address,undefined,fuzzer-no-link \
		CFLAGS='-O1 -gline-tables-only -fno-sanitize=pointer-overflow'

# Recording where each block was allocated would take most of the time. Running a saved input again shows it.
run-fuzzers: FASTER_ASAN = :malloc_context_size=0:quarantine_size_mb=16
run-fuzzers: export OMNIJIG_THREADS = 1
run-fuzzers: export TMPDIR = /dev/shm
run-fuzzers: $(FUZZERS:%=run-fuzzer/%)

FUZZ_SUPPORT := $(patsubst %,$(BUILD)/%.o,tests/fuzz/fuzz tests/fuzz/mutate \
	$(addprefix src/convert/,urdf_parse three_mf gltf conversion settle twins))

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(FUZZ_SUPPORT) $(OBJECTS)
	$(LINK) -fsanitize=fuzzer -lexpat -lzip

$(BUILD)/tests/fuzz/step_fuzz: $(patsubst %.c,$(BUILD)/%.o,$(wildcard src/convert/step*.c))

# The tools themselves take milliseconds where a parser takes microseconds. They load Mesa, which leaks.
run-fuzzer/calls: FUZZ_OPTIONS = -runs=$$(($(FUZZ_RUNS) / 20)) -detect_leaks=0
$(FUZZERS:%=run-fuzzer/%): run-fuzzer/%: $(BUILD)/tests/fuzz/%_fuzz
	@rm -rf $<.corpus && mkdir $<.corpus
	$< -seed=1 -runs=$(FUZZ_RUNS) -max_len=2048 -len_control=100 -timeout=120 -artifact_prefix=$<- $(FUZZ_OPTIONS) \
		$<.corpus tests/fuzz/seeds/$* 2>$<.log || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(grep '^Done' $<.log)"

races: $(BUILD)/bench/generate
	@$(MAKE) -s $(JOBS) $(BUILD)/thread/omnijig BUILD=$(BUILD)/thread SANITIZE=thread CFLAGS='-O1 -g1'
	scripts/check-races $(BUILD)/thread/omnijig $<

soak: $(BUILD)/omnijig
	OMNIJIG=$< python3 -B bench/soak.py --calls $(SOAK_CALLS) $(if $(SANITIZE),--sanitized)

lint:
	@scripts/setup lint
	@clang-format --dry-run --Werror $(C_FILES)
	scripts/check-includes
	npm run --silent --prefix tests/page lint
	shellcheck scripts/* .ci/run examples/slurm.sbatch $(wildcard bench/setup)
	$(if $(PYTHON_FILES),flake8 --max-line-length 120 $(PYTHON_FILES))
	$(if $(PYTHON_FILES),mypy --disallow-untyped-defs --ignore-missing-imports --cache-dir build/mypy $(PYTHON_FILES))
	@$(MAKE) -s $(JOBS) --output-sync --keep-going all $(patsubst %,$(BUILD)/%.tidy,$(basename $(filter %.c %.cpp,$(C_FILES))))
	$(BUILD)/omnijig help --markdown | diff docs/tools.md - || { echo 'docs/tools.md is stale: run `make docs`'; exit 1; }

# The object stands for the source and its headers, so that only what changed is checked again.
$(BUILD)/%.tidy: $(BUILD)/%.o .clang-tidy
	clang-tidy --quiet $(if $(filter $*.cpp,$(GLUE_FILES)),$*.cpp -- $(GLUE_LANGUAGE),$*.c -- $(LANGUAGE)) \
		2>$@.log || { cat $@.log; exit 1; }
	@mv $@.log $@

format:
	clang-format -i $(C_FILES)

docs: all
	$(BUILD)/omnijig help --markdown > docs/tools.md

bench:
	@scripts/setup bench
	@$(MAKE) -s $(JOBS) all $(BUILD)/bench/generate $(BUILD)/bench/load
	build/peers/bin/python -B bench/conflicts.py $(ASSEMBLIES)
	build/peers/bin/python -B bench/render.py $(ASSEMBLIES)
	build/peers/bin/python -B bench/locate_views.py $(ASSEMBLIES)
	build/peers/bin/python -B bench/score.py $(ASSEMBLIES)
	build/peers/bin/python -B bench/load.py
	build/peers/bin/python -B bench/step.py
	build/peers/bin/python -B bench/shapes.py
	build/peers/bin/python -B bench/locate.py $(ASSEMBLIES)
	build/peers/bin/python -B bench/harness.py
	build/peers/bin/python -B bench/scale.py

$(BUILD)/omnijig.1: $(BUILD)/omnijig
	$< help --man > $@

dist:
	@mkdir -p build/dist
	git archive --prefix=$(RELEASE)/ -o build/dist/$(RELEASE).tar.gz HEAD

deb: dist
	@scripts/setup deb
	rm -rf build/dist/$(RELEASE) && tar -C build/dist -xf build/dist/$(RELEASE).tar.gz
	cd build/dist/$(RELEASE) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign

install: all $(BUILD)/omnijig.1
	install -D -m 755 $(BUILD)/omnijig "$(DESTDIR)$(PREFIX)/bin/omnijig"
	$(if $(CONVERTER),install -D -m 755 -t "$(DESTDIR)$(PREFIX)/libexec" $(CONVERTER))
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/omnijig" README.md CHANGELOG.md LICENSE
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/man/man1" $(BUILD)/omnijig.1
	cp -R docs examples "$(DESTDIR)$(PREFIX)/share/doc/omnijig/"
	chmod -R a+rX "$(DESTDIR)$(PREFIX)/share/doc/omnijig"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/libexec/omnijig-convert" "$(DESTDIR)$(PREFIX)/share/man/man1/omnijig.1"
	rm -rf "$(DESTDIR)$(PREFIX)/bin/omnijig" "$(DESTDIR)$(PREFIX)/share/doc/omnijig"

clean:
	rm -rf build

-include $(wildcard $(BUILD)/*/*/*.d $(BUILD)/bench/*.d)
