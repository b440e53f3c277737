# The library inside other programs: on a small stack, from one file, and as WebAssembly.
EMBEDDING := $(BUILD)/tests/embedding

test-tools: $(EMBEDDING)/small_stack

$(EMBEDDING)/small_stack: %: %.o $(BUILD)/libseedbed.a
	@$(LINK) $^ -o $@ -lm
