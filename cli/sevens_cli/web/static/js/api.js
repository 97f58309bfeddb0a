// Requests to the server. A refusal is thrown as an Error with the server's own message.

async function request(path, options) {
  let reply, body;
  try {
    reply = await fetch(`/api/${path}`, options);
    body = await reply.json();
  } catch {
    throw Object.assign(new Error("the server does not answer: check that sevens serve is running"), { isLost: true });
  }
  if (!reply.ok) throw Object.assign(new Error(body.error), { isStale: reply.status === 409 });
  return body;
}

export const get = (path, query) => request(query ? `${path}?${new URLSearchParams(query)}` : path);

export const post = (path, body, signal) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });

export const upload = (path, file) => request(path, { method: "POST", body: file });
