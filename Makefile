# Builds Vitro into $(BUILD). The targets are described in docs/testing.md.

BUILD ?= build
MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

# Without CFLAGS, use whatever makes Vitro fastest under this compiler.
ifeq ($(origin CFLAGS),undefined)
CFLAGS := -O2 -g $(shell tools/fastest-flags '$(CC)' '$(AR)')
endif
PROJECT_FLAGS := -std=gnu17 -D_GNU_SOURCE -Isrc -Wall -Wextra -pthread
# The programs are the same bytes in whatever folder they are built.
PATH_FLAGS := -ffile-prefix-map="$$PWD"=.
COMPILE = $(CC) $(PROJECT_FLAGS) $(PATH_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(PATH_FLAGS) $(CFLAGS) $(LDFLAGS) -pthread
SANITIZER_FLAGS := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
# clang's check of pointers objects to NULL + 0, which is how an empty vector ends.
FUZZER_FLAGS := $(SANITIZER_FLAGS) -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow

BUILD_PACKAGES := gcc libc6-dev
INSPECTION_PACKAGES := libzydis-dev libcapstone-dev libelf-dev libdw-dev libunicorn-dev libedit-dev \
  zlib1g-dev libbz2-dev
WORKLOAD_PACKAGES := duktape-dev libstb-dev libxxhash-dev fonts-dejavu-core
CROSS_PACKAGES := binutils-aarch64-linux-gnu gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user \
  libc6-dev-i386 lib32gcc-12-dev
TEST_PACKAGES := $(BUILD_PACKAGES) $(INSPECTION_PACKAGES) $(WORKLOAD_PACKAGES) $(CROSS_PACKAGES) \
  python3 binutils g++ cmake meson csmith libcsmith-dev ninja-build autoconf automake libtool \
  musl-dev gdb gdb-multiarch llvm clang-19 valgrind git dpkg-dev groff-base ccache distcc
DEB_PACKAGES := $(BUILD_PACKAGES) $(INSPECTION_PACKAGES) dpkg-dev
FUZZ_PACKAGES := $(BUILD_PACKAGES) python3 csmith libcsmith-dev cvise
LINT_PACKAGES := $(BUILD_PACKAGES) $(INSPECTION_PACKAGES) python3 clang-format-14 clang-tidy-14 \
  shellcheck flake8
BENCH_PACKAGES := $(BUILD_PACKAGES) $(INSPECTION_PACKAGES) $(WORKLOAD_PACKAGES) $(CROSS_PACKAGES) \
  python3 tcc clang-19 lld-19 mold g++ libpython3-dev libssl-dev libsqlite3-dev llvm-19-dev gdb \
  autoconf

# The toolchain needs libc alone. The inspection tools are built where their libraries are installed.
INSPECTION_FOLDERS := debugger disassemble inspect objdump page record view
INSPECTION_HEADERS := Zydis/Zydis.h capstone/capstone.h gelf.h elfutils/libdwfl.h unicorn/unicorn.h \
  histedit.h zlib.h
# No function of Vitro is exported: it would replace any of the same name in these libraries.
INSPECTION_LIBRARIES := -lZydis -lcapstone -ldw -lelf -lunicorn -ledit -lz \
  -Wl,--exclude-libs,libvitro.a:libvitro-inspect.a
CAN_INSPECT := $(shell $(CC) $(CPPFLAGS) $(INSPECTION_HEADERS:%=-include %) -E -xc /dev/null \
  > /dev/null 2>&1 && echo yes)

SOURCES := $(filter-out src/programs/%,$(sort $(wildcard src/*/*.c src/*/*/*.c)))
ALL_OBJECTS := $(SOURCES:src/%.c=$(BUILD)/obj/%.o)
INSPECTION_OBJECTS := $(filter $(foreach folder,$(INSPECTION_FOLDERS),$(BUILD)/obj/$(folder)/%), \
  $(ALL_OBJECTS))
OBJECTS := $(filter-out $(INSPECTION_OBJECTS),$(ALL_OBJECTS))
PROGRAMS := $(addprefix $(BUILD)/bin/,vitro-cc vitro-as vitro-ld)
# Each program takes its target from the name that it is called by.
TRIPLES := x86_64-linux-gnu i686-linux-gnu aarch64-linux-gnu
LINKS := $(foreach triple,$(TRIPLES),$(addprefix $(BUILD)/bin/$(triple)-,$(notdir $(PROGRAMS))))
INSPECTION_PROGRAMS := $(filter-out $(PROGRAMS), \
  $(patsubst src/programs/%.c,$(BUILD)/bin/%,$(wildcard src/programs/*.c)))
BUILT_INSPECTION_PROGRAMS := $(if $(CAN_INSPECT),$(INSPECTION_PROGRAMS))
UNIT_PROGRAMS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c))

# vitro-cc finds these relative to itself.
SUPPORT := $(BUILD)/lib/vitro
TARGETS := x86_64 i386 aarch64
family_of = $(if $(filter aarch64,$1),aarch64,x86)
headers_of = $(addprefix $(SUPPORT)/$1/include/, \
  $(notdir $(wildcard include/*.h include/$(call family_of,$1)/*.h)))
HEADERS := $(foreach target,$(TARGETS),$(call headers_of,$(target)))
NEON_HEADER := $(SUPPORT)/aarch64/include/__neon.h
RUNTIME := $(foreach name,rt unwind,$(TARGETS:%=$(SUPPORT)/%/libvitro-$(name).a))
RUNTIME_FLAGS := -O2 -fPIC -ffreestanding -Isrc -Wall -Wextra
# A program has branch protection only if every object in it does.
RUNTIME_FLAGS_x86_64 := -fcf-protection
RUNTIME_FLAGS_i386 := -fcf-protection
RUNTIME_FLAGS_aarch64 := -mbranch-protection=bti

all: toolchain $(BUILT_INSPECTION_PROGRAMS)
	$(if $(CAN_INSPECT),,@echo "Left out vitro and vitro-objdump, which need: $(INSPECTION_PACKAGES)")
toolchain: programs $(NEON_HEADER) $(RUNTIME)
programs: $(PROGRAMS) $(LINKS) $(HEADERS) $(BUILD)/libvitro.a
unit-programs: $(UNIT_PROGRAMS)

# Changes when the compiler or its flags do, so that everything is then built again.
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LDFLAGS)' | cmp -s - $@ || echo '$(COMPILE) $(LDFLAGS)' > $@

$(BUILD)/obj/%.o: src/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/obj/page/document.o: $(wildcard src/page/web/*)

$(BUILD)/libvitro.a: $(OBJECTS)
$(BUILD)/libvitro-inspect.a: $(INSPECTION_OBJECTS)
$(BUILD)/libvitro.a $(BUILD)/libvitro-inspect.a:
	@rm -f $@
	@$(AR) rcsT $@ $^

# Loading and relocating libraries would take longer than the work on a small file, so these two
# have them built in, where the system has their archives. A sanitizer needs the shared C library.
$(BUILD)/bin/vitro-as: private QUICK_LIBRARIES := \
  $(if $(findstring -fsanitize,$(CFLAGS) $(LDFLAGS)),,-static-pie)
$(BUILD)/bin/vitro-objdump: private QUICK_LIBRARIES := -no-pie -lZydis \
  $(patsubst %,-l:lib%.a,capstone dw elf z lzma bz2)
TRY_QUICK_LINK = $(if $(QUICK_LIBRARIES),$(LINK) $^ $(QUICK_LIBRARIES) -o $@ 2> /dev/null ||)

$(INSPECTION_PROGRAMS): $(BUILD)/bin/%: $(BUILD)/obj/programs/%.o $(BUILD)/libvitro-inspect.a \
  $(BUILD)/libvitro.a
	@mkdir -p $(@D)
	$(TRY_QUICK_LINK) $(LINK) $^ $(INSPECTION_LIBRARIES) -o $@

$(BUILD)/bin/%: $(BUILD)/obj/programs/%.o $(BUILD)/libvitro.a
	@mkdir -p $(@D)
	$(TRY_QUICK_LINK) $(LINK) $^ -o $@

$(LINKS): | $(PROGRAMS)
	@ln -sf vitro-$(lastword $(subst -, ,$@)) $@

RECORDER_TESTS := $(filter $(BUILD)/tests/record_%,$(UNIT_PROGRAMS))
$(RECORDER_TESTS): $(BUILD)/tests/%: tests/unit/%.c
$(BUILD)/bench/record_jumps: bench/record_jumps.c
$(RECORDER_TESTS) $(BUILD)/bench/record_jumps: $(BUILD)/libvitro-inspect.a $(BUILD)/libvitro.a
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) $(filter %.c,$^) $(filter %.a,$^) $(INSPECTION_LIBRARIES) -o $@

# The fuzzers' one program holds all five, each with its main function under another name.
$(BUILD)/obj/mains/%.o: src/programs/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) -Dmain=$(subst -,_,$*)_main -c $< -o $@

$(BUILD)/bin/harness: tests/fuzz/harness.c $(BUILD)/libvitro-inspect.a $(BUILD)/libvitro.a \
  $(patsubst src/programs/%.c,$(BUILD)/obj/mains/%.o,$(wildcard src/programs/*.c)) | $(HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) -fsanitize=fuzzer $(filter %.c %.o,$^) $(filter %.a,$^) $(INSPECTION_LIBRARIES) -o $@

$(BUILD)/tests/%: tests/unit/%.c $(BUILD)/libvitro.a
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) $< $(BUILD)/libvitro.a -lm -o $@

# The headers and runtime library of target $1. Those not for all targets are in subfolders named $2.
define target_rules
$(SUPPORT)/$1/include/%: include/%
	@install -D -m 644 $$< $$@

$(SUPPORT)/$1/include/%: include/$2/%
	@install -D -m 644 $$< $$@

$(BUILD)/obj/runtime/$1/%.o: runtime/% $(PROGRAMS) $(HEADERS)
	@mkdir -p $$(@D)
	$(BUILD)/bin/vitro-cc --target=$1 $(RUNTIME_FLAGS) $(RUNTIME_FLAGS_$1) -MMD -MP -c $$< -o $$@

$(SUPPORT)/$1/libvitro-rt.a: \
  $(patsubst runtime/%,$(BUILD)/obj/runtime/$1/%.o,$(wildcard runtime/*.c runtime/$2/*.c))
$(SUPPORT)/$1/libvitro-unwind.a: \
  $(patsubst runtime/%,$(BUILD)/obj/runtime/$1/%.o,$(wildcard runtime/unwind/*.c runtime/unwind/$1.S))
endef
$(foreach target,$(TARGETS),$(eval $(call target_rules,$(target),$(call family_of,$(target)))))

# The types come first, and then a line for each function, as src/pp/on_demand.c describes.
$(NEON_HEADER): $(wildcard include/aarch64/neon/*.h) $(BUILD)/bin/vitro-cc | $(HEADERS)
	$(BUILD)/bin/vitro-cc --target=aarch64 -nostdinc -E -P include/aarch64/neon/all.h -o $@
	@tr '\n' ' ' < $@ | sed 's/ \(static\|typedef\) /\n\1 /g' > $@.lines
	@{ grep ^typedef $@.lines; echo '#pragma vitro on_demand'; \
	  grep ^static $@.lines | sed 's|^[^{]*[ *]\(\w\+\) \?([^{()]*) {|/*\1*/ &|'; } > $@
	@rm $@.lines

$(RUNTIME):
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) rcsD $@ $^

# Only the checks of the page use Node.
node_modules/.package-lock.json: package-lock.json
	@command -v npm > /dev/null || tools/install-packages nodejs npm
	@echo "Installing with npm: the packages of package.json, into node_modules"
	@npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

demo:
	@tools/install-packages $(BUILD_PACKAGES) $(INSPECTION_PACKAGES)
	@$(MAKE) -s all
	@tools/demo $(BUILD)

test:
	@tools/install-packages $(TEST_PACKAGES)
	@command -v chromium > /dev/null || tools/install-packages chromium
	@$(MAKE) -s node_modules/.package-lock.json
	@$(MAKE) -s all unit-programs
	@VITRO_BUILD=$(BUILD) tests/run.py $(ONLY)

test-sanitized:
	@VITRO_SANITIZED=1 $(MAKE) test BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZER_FLAGS)'

# ThreadSanitizer cannot start where addresses are spread very widely, so they are not spread at all.
test-races:
	@tools/install-packages $(BUILD_PACKAGES) python3 libc6-dev-arm64-cross
	@setarch -R $(MAKE) -s BUILD=$(BUILD)/races CFLAGS='-g1 -fsanitize=thread' toolchain \
	  $(BUILD)/races/tests/threads
	@VITRO_SANITIZED=1 VITRO_BUILD=$(BUILD)/races setarch -R tests/run.py test_threads.

lint:
	@tools/install-packages $(LINT_PACKAGES)
	@$(MAKE) -s node_modules/.package-lock.json
	@tools/lint $(PROJECT_FLAGS)

bench:
	@tools/install-packages $(BENCH_PACKAGES)
	@command -v chromium > /dev/null || tools/install-packages chromium
	@$(MAKE) -s node_modules/.package-lock.json all $(BUILD)/bench/record_jumps
	@bench/run.py --build $(BUILD) $(ONLY) $(addprefix --source ,$(EXTRA)) \
	  $(addprefix --projects ,$(PROJECTS))

fuzz:
	@tools/install-packages $(FUZZ_PACKAGES)
	@$(MAKE) -s all
	@tools/fuzz --cc $(BUILD)/bin/vitro-cc --keep $(BUILD)/fuzz $(FUZZ)

fuzz-readers:
	@tools/install-packages $(FUZZ_PACKAGES) $(INSPECTION_PACKAGES) clang-19 libclang-rt-19-dev
	@$(MAKE) -s all
	@$(MAKE) -s BUILD=$(BUILD)/fuzzing CC=clang-19 $(BUILD)/fuzzing/bin/harness \
	  CFLAGS='$(FUZZER_FLAGS)'
	@tools/fuzz-readers --build $(BUILD) $(FUZZ)

# The scripts read PREFIX and DESTDIR from the environment, where any character is safe.
install deb dist: export VERSION = \
  $(shell sed -n 's/.* VITRO_VERSION "\(.*\)"/\1/p' src/base/base.h)

install: all
	@packaging/install $(BUILD) $(notdir $(PROGRAMS) $(LINKS) $(BUILT_INSPECTION_PROGRAMS))

uninstall:
	@packaging/install --remove

deb:
	@tools/install-packages $(DEB_PACKAGES)
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install DESTDIR=$(BUILD)/deb PREFIX=/usr > /dev/null
	@packaging/deb $(BUILD)/deb $(BUILD)

dist:
	@packaging/dist $(BUILD)/vitro-$(VERSION).tar.gz

clean:
	rm -rf $(BUILD)

.PHONY: all toolchain programs unit-programs demo test test-sanitized test-races lint bench fuzz \
  fuzz-readers install uninstall deb dist clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/runtime/*/*/*.d \
  $(BUILD)/tests/*.d)
