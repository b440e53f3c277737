// Asking the server.

const byId = (id) => document.getElementById(id);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const token = () => byId("token").value.trim();

// Relative to the page, which may stand behind a path prefix.
const addressOf = (target) => new URL(target, location.origin + location.pathname).href;

// With a `body` it is a POST. A refusal is thrown, with its `field`.
async function ask(target, { body, signal, headers = {} } = {}) {
  // No token holds other characters, and fetch would throw at some of them.
  const bearer = token().replace(/[^!-~]/g, "?");
  if (bearer) headers.Authorization = `Bearer ${bearer}`;
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(addressOf(target), { method, body, headers, signal }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const { detail, field } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server answered ${response.status}.`), { field });
}

const askText = async (target, options) => (await ask(target, options)).text();
const askJson = async (target, options) => parseJson(await askText(target, options));

// The size and the tensors of a bundle, from the header of its file alone.
async function askBundle(body, signal) {
  const part = (first, count) =>
    ask("v1/bundle", { body, signal, headers: { Range: `bytes=${first}-${first + count - 1}` } });
  const start = await part(0, 8);
  const length = Number(new DataView(await start.arrayBuffer()).getBigUint64(0, true));
  const { __metadata__, ...tensors } = parseJson(await (await part(8, length)).text());
  const bytes = start.headers.get("Content-Range").split("/")[1];
  return { tensors, bytes };
}
