/** The server's address, the token, and retries. */
import { setTimeout as delay } from "node:timers/promises";
import { Conflict, Misconfigured, Refused, Unreachable } from "./errors.js";
import { dump, isObject, load } from "./json.js";

export interface Settings {
  /** Default: `SAYSO_URL`. */
  url?: string;
  /** Default: `SAYSO_TOKEN`. */
  token?: string;
  /** How long a call is repeated while Sayso cannot be reached. Default: 30 seconds. */
  patienceMs?: number;
}

export interface CallOptions {
  signal?: AbortSignal;
  patienceMs?: number;
}

export interface RequestOptions extends CallOptions {
  body?: object;
  query?: Record<string, unknown>;
  key?: string;
  /** Sayso passes it on to an outside service, so a repeat could act twice. */
  relayed?: boolean;
}

interface Reply {
  response: Response;
  text: string;
}

const ANSWER_MS = 30_000;
const RELAYED_MS = 300_000; // Sayso's own deadline comes first, so that the error names the service.
const NEVER_SENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])(?=[:/]|$)/;

export class Transport {
  readonly url: string;
  readonly patienceMs: number;
  readonly #token: string;

  constructor({ url, token, patienceMs = 30_000 }: Settings = {}) {
    this.url = checkedUrl(url ?? process.env.SAYSO_URL ?? "");
    this.#token = checkedToken(token ?? process.env.SAYSO_TOKEN ?? "");
    this.patienceMs = patienceMs;
  }

  /** Calls any route under `/api/v1`. It is repeated, so give a `key` if it creates something. */
  async request<T>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
    const { signal, relayed, key } = options;
    const send = this.#prepare(method, path, options);
    const giveUp = performance.now() + (options.patienceMs ?? this.patienceMs);
    let mayHaveArrived = false;
    for (let tries = 0; ; tries++) {
      const reply = await send().catch((error: Error) => error);
      signal?.throwIfAborted();
      let pause = backOff(tries);
      let cause: string;
      if (reply instanceof Error) {
        const inner = reply.cause as NodeJS.ErrnoException | undefined;
        cause = inner?.message || inner?.code || reply.message;
        mayHaveArrived ||= !NEVER_SENT.includes(inner?.code ?? "");
      } else {
        const { status, headers } = reply.response;
        if (status < 500 && status !== 429) return this.#read(reply, tries > 0);
        cause = `it answered ${status}`;
        mayHaveArrived ||= status >= 500;
        pause = Math.max(pause, 1000 * (Number(headers.get("Retry-After")) || 0));
        // This 429 may be the outside service's, and says so.
        if (relayed && !mayHaveArrived && performance.now() + pause > giveUp) {
          return this.#read(reply, tries > 0);
        }
      }
      if (performance.now() + pause > giveUp || (relayed && mayHaveArrived)) {
        const doubt = " The request may have arrived all the same, so look before you repeat it.";
        const said = `Sayso at ${this.url} cannot be reached: ${cause}.`;
        throw new Unreachable(said + (mayHaveArrived && (key || relayed) ? doubt : ""));
      }
      await sleep(pause, signal);
    }
  }

  /** Builds the request once, so that a fault in it is thrown and is not taken for an outage. */
  #prepare(method: string, path: string, options: RequestOptions): () => Promise<Reply> {
    const { body, query = {}, key, signal, relayed } = options;
    signal?.throwIfAborted();
    const url = new URL(`${this.url}/api/v1${path}`);
    for (const [name, value] of Object.entries(query)) {
      for (const each of [value ?? []].flat()) {
        url.searchParams.append(name, each instanceof Date ? each.toISOString() : String(each));
      }
    }
    const headers = new Headers({ Authorization: `Bearer ${this.#token}` });
    // An empty key is sent too, and refused. Without the header, a retry could create twice.
    if (key !== undefined) {
      const quoted = encodeURIComponent(key).replace(/%3A|%2F|%40/g, decodeURIComponent);
      headers.set("Idempotency-Key", quoted);
    }
    if (body && !(body instanceof Blob)) headers.set("Content-Type", "application/json");
    const content = body instanceof Blob ? body : body && dump(body);
    const limit = relayed ? RELAYED_MS : ANSWER_MS + 1000 * Number(query.wait ?? 0);
    return async () => {
      const stop = new AbortController();
      const abort = () => stop.abort(new Error("it did not answer in time"));
      const timer = setTimeout(abort, limit);
      signal?.addEventListener("abort", abort);
      try {
        const init = { method, headers, body: content, signal: stop.signal };
        const response = await fetch(url, { ...init, redirect: "manual" });
        return { response, text: await response.text() };
      } finally {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
      }
    };
  }

  #read<T>({ response, text }: Reply, repeated: boolean): T {
    const { status, ok, headers } = response;
    let answer: unknown;
    try {
      answer = load(text);
    } catch {
      // Something other than Sayso answered, which is reported below.
    }
    if (isObject(answer) && ok) return answer as T;
    if (isObject(answer) && "code" in answer) {
      throw new (status === 409 ? Conflict : Refused)(status, answer, repeated);
    }
    if (status === 413) {
      const detail = "This is too large for a proxy in front of Sayso.";
      throw new Refused(status, { code: "too_large", detail });
    }
    const location = headers.get("Location");
    const did = location ? `redirects to ${location}` : `answered ${status}, but not as Sayso does`;
    throw new Misconfigured(
      `${this.url} ${did}. Set SAYSO_URL to the address of Sayso's queue, with no path beyond that.`,
    );
  }
}

/** An exponential delay with jitter, so that many agents do not all retry at once. */
export function backOff(tries: number): number {
  return Math.min(100 * 2 ** tries, 3000) * (0.5 + Math.random() / 2);
}

/** Rejects with the signal's own reason, as `fetch` does. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await delay(Math.max(ms, 0), undefined, { signal }).catch(() => signal?.throwIfAborted());
}

function checkedUrl(given: string): string {
  const text = unquoted(given).replace(/(\/api\/v1)?\/*$/, "");
  const example = "such as https://sayso.example.com or http://127.0.0.1:8000";
  if (!text) throw new Misconfigured(`Set SAYSO_URL to Sayso's address, ${example}.`);
  const whole = text.includes("://") ? text : `${LOOPBACK.test(text) ? "http" : "https"}://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.search || url.hash) {
    throw new Misconfigured(`SAYSO_URL must be a plain web address, ${example}.`);
  }
  return url.href.replace(/\/$/, "");
}

function checkedToken(given: string): string {
  const token = unquoted(given).replace(/^Bearer /, "");
  if (!token) {
    throw new Misconfigured("Set SAYSO_TOKEN. An admin makes a token under Settings → Agents.");
  }
  if (!/^[!-~]+$/.test(token)) {
    throw new Misconfigured("The token has a space or a stray character in it. Copy it again.");
  }
  return token;
}

function unquoted(text: string): string {
  return text.trim().replace(/^["']|["']$/g, "");
}
