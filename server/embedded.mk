# The compiler's dependency lists leave out what .incbin reads.
$(BUILD)/server/documents/embedded.o: server/documents/openapi.json $(wildcard server/page/*)
