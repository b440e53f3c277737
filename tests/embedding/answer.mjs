// usage: node answer.mjs seedbed.mjs
// Reads a request from each line, and writes "SIZE ETAG", a newline and the bytes.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const seedbed = await import(pathToFileURL(process.argv[2]));
for await (const line of createInterface({ input: process.stdin })) {
  const { bytes, etag } = await seedbed.file(line);
  process.stdout.write(`${bytes.length} ${etag}\n`);
  process.stdout.write(bytes);
}
