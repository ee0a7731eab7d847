# The tests of each way to build and install; the Makefile includes this.

.PHONY: test-install test-release test-matrix test-arm64-full test-bare

test-install: ## make install, the deb and the wheel, as an ordinary user
	@scripts/packages install-tests
	@$(MAKE) --no-print-directory -s deb wheel
	@SF_BUILD='$(BUILD)' bats --print-output-on-failure tests/install/packages.bats

test-release: ## slow: build from the source archive, and pip install from a git URL
	@scripts/packages build install-tests
	@$(MAKE) --no-print-directory -s dist
	@SF_BUILD='$(BUILD)' bats --print-output-on-failure tests/install/sources.bats

test-matrix: ## slow: gcc and clang, with and without nettle, and libjq 1.8 from conda-forge
	@scripts/packages build test clang
	@tests/install/matrix '$(BUILD)'

test-arm64-full: ## slow: everything built for Arm, and the unit tests under qemu; needs Debian
	@scripts/packages arm64
	@tests/install/arm64 '$(BUILD)'

test-bare: ## slow: make demo and make test in a new Debian tree; needs root
	@scripts/packages debootstrap
	@$(MAKE) --no-print-directory -s dist deb
	@tests/install/bare '$(BUILD)'
