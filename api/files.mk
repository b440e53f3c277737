# The compiler's dependency lists leave out what .incbin reads.
$(BUILD)/api/routes/files.o: api/routes/openapi.json $(wildcard api/page/*)
