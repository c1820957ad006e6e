# A thin front for the presets in CMakePresets.json.

PRESET ?= main
PREFIX ?= $(HOME)/.local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
BUILD := build/$(PRESET)
COMPILE := cmake --build --preset $(PRESET) --parallel $(JOBS)
# Ninja compiles a program's files without waiting for its libraries. A folder keeps the generator that it began with.
CONFIGURE := CMAKE_GENERATOR=$${CMAKE_GENERATOR:-$$(command -v ninja >/dev/null && echo Ninja || echo Unix Makefiles)} cmake
MAKEFLAGS += --no-print-directory

.PHONY: run test bench cuda hip sycl build host-apps install configure clean

run: configure
	$(COMPILE) --target blockfold-heat
	$(BUILD)/bin/blockfold-heat inputs/heat3d.toml --overwrite

test: build
	ctest --preset $(PRESET)

# The apps on the emulator must write the histories of those on the host.
ifeq ($(PRESET),emulator)
test: host-apps
endif
host-apps: configure
	$(CONFIGURE) --preset main
	cmake --build --preset main --parallel $(JOBS) --target blockfold-heat blockfold-euler

bench: configure
	$(COMPILE) --target blockfold-bench
	OMP_PROC_BIND=$${OMP_PROC_BIND:-spread} OMP_PLACES=$${OMP_PLACES:-threads} $(BUILD)/bin/blockfold-bench

# On a machine with a GPU, and Kokkos_ROOT set.
cuda hip sycl:
	@bash cmake/install-packages.sh gpu
	$(CONFIGURE) --preset $@ $(CMAKE_FLAGS)
	cmake --build --preset $@ --parallel $(JOBS)
	ctest --preset $@
	if [ $@ = cuda ] && command -v compute-sanitizer; then \
	  compute-sanitizer --error-exitcode 1 build/$@/tests/gpu_tests --gtest_brief=1; fi
	build/$@/bin/blockfold-bench

build: configure
	$(COMPILE)

# Of the shells, only bash expands the ~ in PREFIX=~/DIR.
install: configure
	$(COMPILE) --target blockfold_programs
	cmake --install $(BUILD) --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

configure:
	@bash cmake/install-packages.sh apps tests bench
	$(CONFIGURE) --preset $(PRESET) $(CMAKE_FLAGS)

clean:
	rm -rf build
