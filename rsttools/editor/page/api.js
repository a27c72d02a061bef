// Requests to the server. Addresses are relative to the page's own, which holds the secret.

export class Refusal extends Error {
  constructor(status, answer) {
    super(answer.error);
    this.status = status;
  }
}

const GONE =
  "The editor has stopped. All that was shown as saved is on disk. Run rst-edit again, and open its new address.";
export const CONFLICT = 409;

export async function request(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${path}`, options).catch(() => null);
  if (!response || response.status === 403) throw new Refusal(503, { error: GONE });
  const answer = await response.json().catch(() => ({ error: "The editor failed. Its terminal says why." }));
  if (!response.ok) throw new Refusal(response.status, answer);
  return answer;
}
