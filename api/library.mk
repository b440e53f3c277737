# libseedbed.a and libseedbed.so: core/, and api/ as one object that holds a private jansson.
#
# jansson has one allocator per copy, which api/arena.c sets, so a program that uses jansson itself
# must not share a copy with the library. Two of that copy's references to libc are replaced:
# `stdin`, which an archive's code cannot reach from inside a shared library, and `localeconv`,
# whose one buffer is overwritten by any thread of the program that has another locale.
JANSSON_ARCHIVE ?= $(shell $(CC) -print-file-name=libjansson.a)
OBJCOPY ?= objcopy
LIBRARY_OBJECTS := $(BUILD)/library/api.o $(CORE_OBJECTS)
LIBRARY_LIBS := -lnettle -lm

$(BUILD)/library/api.o: $(API_OBJECTS) api/library.mk
	@mkdir -p $(@D)
	@$(OBJCOPY) $(foreach name,stdin localeconv,--redefine-sym $(name)=sb_jansson_$(name)) \
	    $(JANSSON_ARCHIVE) $(@D)/jansson.a
	@$(CC) -r -nostdlib $(API_OBJECTS) $(@D)/jansson.a -o $@
	@$(OBJCOPY) --wildcard --keep-global-symbol='sb_*' $@

$(BUILD)/libseedbed.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/libseedbed.so: $(LIBRARY_OBJECTS)
	@echo "link $@"
	@$(LINK) -shared -Wl,-soname,libseedbed.so.1 $^ -o $@ $(LIBRARY_LIBS)
