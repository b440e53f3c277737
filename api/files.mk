# The compiler's dependency lists leave out what .incbin reads.
$(BUILD)/api/routes/files.o: api/openapi.json $(wildcard api/page/*)
