# `make install`, `make uninstall` and `make deb`.
.PHONY: install uninstall deb

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
LDCONFIG ?= ldconfig
# Debian demands an address. This one is reserved and reaches nobody; a distributor gives their own.
DEB_MAINTAINER ?= The seedbed project <nobody@seedbed.invalid>

SUMMARY := reproducible random tensors
SHARED_LIBRARY := libseedbed.so.$(VERSION)
CHECK_PREFIX = $(if $(filter-out /%,$(firstword $(PREFIX))), \
                 $(error PREFIX must be an absolute path, not "$(PREFIX)"))
# The loader finds /usr/local/lib only through its cache.
REFRESH_LOADER = $(if $(DESTDIR),,@[ "$$(id -u)" != 0 ] || PATH="$$PATH:/sbin" $(LDCONFIG))

# $(call install_filled,FILE,FOLDER) installs server/package/FILE.in with its @NAMES@ filled in. The
# CMake package finds the header from its own place, so that an installation can be moved.
install_filled = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@SUMMARY@|$(SUMMARY)|' \
    -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' \
    -e 's|dir=$(PREFIX)/|dir=$${prefix}/|' \
    -e "s|@LIB_TO_INCLUDE@|$$(realpath -ms --relative-to="$(LIBDIR)" "$(INCLUDEDIR)")|" \
    server/package/$1.in | install -D -m 644 /dev/stdin "$(DESTDIR)$2/$1"

# What -L$(BUILD) -lseedbed links asks for the library by this name when it starts.
all: $(BUILD)/libseedbed.so.1
$(BUILD)/libseedbed.so.1: | $(BUILD)/libseedbed.so
	@ln -sf libseedbed.so $@

install: all
	$(CHECK_PREFIX)
	install -D -m 755 $(BUILD)/seedbed "$(DESTDIR)$(BINDIR)/seedbed"
	install -D -m 644 core/seedbed.h "$(DESTDIR)$(INCLUDEDIR)/seedbed.h"
	install -m 644 core/seedbed_stream.h "$(DESTDIR)$(INCLUDEDIR)/seedbed_stream.h"
	install -D -m 644 $(BUILD)/libseedbed.a "$(DESTDIR)$(LIBDIR)/libseedbed.a"
	install -m 644 $(BUILD)/libseedbed.so "$(DESTDIR)$(LIBDIR)/$(SHARED_LIBRARY)"
	ln -sf $(SHARED_LIBRARY) "$(DESTDIR)$(LIBDIR)/libseedbed.so.1"
	ln -sf libseedbed.so.1 "$(DESTDIR)$(LIBDIR)/libseedbed.so"
	@$(call install_filled,seedbed.pc,$(LIBDIR)/pkgconfig)
	@$(call install_filled,seedbed-config.cmake,$(LIBDIR)/cmake/seedbed)
	@$(call install_filled,seedbed-config-version.cmake,$(LIBDIR)/cmake/seedbed)
	@$(call install_filled,seedbed.1,$(MANDIR)/man1)
	$(REFRESH_LOADER)

uninstall:
	$(CHECK_PREFIX)
	rm -f "$(DESTDIR)$(BINDIR)/seedbed" "$(DESTDIR)$(INCLUDEDIR)/seedbed.h" \
	    "$(DESTDIR)$(INCLUDEDIR)/seedbed_stream.h" "$(DESTDIR)$(MANDIR)/man1/seedbed.1" \
	    $(foreach file,libseedbed.a libseedbed.so libseedbed.so.1 $(SHARED_LIBRARY) \
	        pkgconfig/seedbed.pc,"$(DESTDIR)$(LIBDIR)/$(file)")
	rm -rf "$(DESTDIR)$(LIBDIR)/cmake/seedbed"
	$(REFRESH_LOADER)

# dpkg-shlibdeps reads the dependencies off the files themselves, and wants a debian/control nearby.
DEB_TREE := $(BUILD)/deb/debian/seedbed
deb: all
	@$(NEED) dpkg-dev
	rm -rf $(BUILD)/deb
	@$(MAKE) -s install DESTDIR=$(DEB_TREE) PREFIX=/usr
	@install -d $(DEB_TREE)/DEBIAN
	@gzip -9n $(DEB_TREE)/usr/share/man/man1/seedbed.1
	@cd $(DEB_TREE) && strip --strip-unneeded usr/bin/seedbed usr/lib/$(SHARED_LIBRARY) && \
	    strip --strip-debug usr/lib/libseedbed.a && find usr -type f | sort | xargs md5sum >DEBIAN/md5sums
	@echo 'activate-noawait ldconfig' >$(DEB_TREE)/DEBIAN/triggers
	@echo 'libseedbed 1 seedbed (>= $(VERSION))' >$(DEB_TREE)/DEBIAN/shlibs
	@cd $(BUILD)/deb && touch debian/control && \
	    depends=$$(dpkg-shlibdeps -O debian/seedbed/usr/bin/seedbed \
	        debian/seedbed/usr/lib/$(SHARED_LIBRARY)) && \
	    printf '%s\n' 'Package: seedbed' 'Version: $(VERSION)' \
	        "Architecture: $$(dpkg --print-architecture)" 'Maintainer: $(DEB_MAINTAINER)' \
	        "Installed-Size: $$(du -sk debian/seedbed/usr | cut -f1)" \
	        "Depends: $${depends#shlibs:Depends=}" 'Section: science' 'Priority: optional' \
	        'Description: $(SUMMARY)' \
	        ' An HTTP service, a command and a C library that give the same bytes for a seed' \
	        ' on every machine.' >debian/seedbed/DEBIAN/control
	@chmod -R go=rX $(DEB_TREE)
	dpkg-deb --root-owner-group --build $(DEB_TREE) $(BUILD)
