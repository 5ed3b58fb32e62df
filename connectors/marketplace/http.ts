import { z } from 'zod';
import { type Clock, sleep } from '../../runtime/time/clock';
import { retryDelayMs } from '../kit/retry';
import { errorOfStatus, Failed, Refused, setbackOf, Throttled } from '../kit/verdict';
import type { Cost, RateLimits } from './rate-limits';
import type { KnownSecrets } from './secrets';
import { LoginNeeded, type Tokens } from './tokens';
import type { HttpRequest, HttpResponse, Transport } from './transport';

const TIMEOUT_MS = 30_000;
/** A request that is under way when the connector stops may finish, because its answer may hold a rotated token. */
const STOP_GRACE_MS = 10_000;
const MOST_TRIES = 5;

/** What the requests to one API have in common. */
export type Api = Readonly<{
  baseUrl: string;
  headers?: Readonly<Record<string, string>>;
  /** Supplies the token for `authorize`. A request that meets `LoginNeeded` is sent once more, with a new one. */
  tokens?: Tokens;
  /** Adds the login to a request, just before each try. The token is empty if there are no `tokens`. */
  authorize?(request: HttpRequest, token: string): void;
  /**
   * Sees every answer first, and throws where its status would mislead: a failure inside a 200, or a 403 that means
   * `LoginNeeded`. It may also `adjust` the limits.
   */
  inspect?(answer: Answer): void;
  /** Picks the marketplace's own words out of an error. If it throws or gives nothing, the whole body is used. */
  errorText?(answer: Answer): string | undefined;
}>;

export type Request = Readonly<{
  /** The default is GET, or POST if there is a body. */
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Appended to the base URL, unless it is a whole URL. Encode what it takes from outside. */
  path: string;
  query?: Readonly<Record<string, string | number | boolean | undefined | readonly string[]>>;
  headers?: Readonly<Record<string, string>>;
  json?: unknown;
  form?: Readonly<Record<string, string>>;
  text?: string;
  cost: Cost;
  /** Whether it is tried again after a throttle or a failure. The default is true for a GET. Never set it on a push. */
  repeatable?: boolean;
  /** Statuses other than 2xx that are returned, and not thrown. */
  allow?: readonly number[];
}>;

export type Http = (request: Request) => Promise<Answer>;

export class Answer {
  readonly status: number;
  readonly headers: HttpResponse['headers'];
  readonly body: Buffer;
  /** By the marketplace's clock, to the second. Cursors must use this, since the two clocks may differ. */
  readonly date: number;
  private parsed: unknown;

  constructor({ status, headers, body }: HttpResponse, now: number) {
    this.status = status;
    this.headers = headers;
    this.body = body;
    this.date = Date.parse(headers.date ?? '') || now;
  }

  get text(): string {
    return this.body.toString();
  }

  json<T>(schema: z.ZodType<T>): T {
    try {
      this.parsed ??= JSON.parse(this.text.trim());
    } catch {
      // The parser's own message quotes the body, which may hold part of a token.
      throw new Error(`the answer is not JSON, but ${this.headers['content-type'] ?? 'of no stated type'}`);
    }
    const result = schema.safeParse(this.parsed);
    if (result.success) return result.data;
    throw new Error(`the answer is not as expected: ${z.prettifyError(result.error)}`);
  }
}

export type HttpSurroundings = Readonly<{
  transport: Transport;
  clock: Clock;
  limits: RateLimits;
  secrets: KnownSecrets;
  signal: AbortSignal;
}>;

export function basicLogin(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

export function httpClient(api: Api, { transport, clock, limits, secrets, signal }: HttpSurroundings): Http {
  async function exchange(request: Request, token: string): Promise<Answer> {
    const outgoing = prepare(api, request);
    api.authorize?.(outgoing, token);
    const basic = outgoing.headers.authorization?.match(/^Basic (.+)/)?.[1];
    if (basic) secrets.add(basic);
    const controller = new AbortController();
    let cancelGrace = (): void => {};
    const stop = (): void => {
      cancelGrace = clock.schedule(() => controller.abort(signal.reason), STOP_GRACE_MS, 'work');
    };
    const cancel = clock.schedule(
      () => controller.abort(new Error(`no answer in ${TIMEOUT_MS} ms`)),
      TIMEOUT_MS,
      'poll',
    );
    signal.addEventListener('abort', stop);
    try {
      const answer = new Answer(await transport(outgoing, controller.signal), clock.now());
      api.inspect?.(answer);
      if (answer.status < 300 || request.allow?.includes(answer.status)) return answer;
      const text = secrets.hide(errorTextOf(api, answer));
      const error = errorOfStatus(answer.status, answer.headers['retry-after'] ?? null, text);
      throw answer.status === 401 ? new LoginNeeded(error.message) : error;
    } finally {
      cancel();
      cancelGrace();
      signal.removeEventListener('abort', stop);
    }
  }

  return async (request) => {
    const repeatable = request.repeatable ?? methodOf(request) === 'GET';
    for (let tries = 1, renewed = false; ; tries++) {
      await limits.spend(request.cost, signal);
      const token = (await api.tokens?.current()) ?? '';
      signal.throwIfAborted();
      try {
        return await exchange(request, token);
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof LoginNeeded && api.tokens && !renewed) {
          api.tokens.discard(token);
          renewed = true;
          continue;
        }
        const waitMs = setbackOf(error, clock.now()).retryAfterMs || retryDelayMs(tries, clock.elapsed());
        if (error instanceof Throttled) limits.close(request.cost, waitMs);
        const lasting = error instanceof Refused || error instanceof LoginNeeded || isClientError(error);
        if (!repeatable || lasting || tries >= MOST_TRIES) throw error;
        await sleep(clock, waitMs, signal, 'poll');
      }
    }
  };
}

function isClientError(error: unknown): boolean {
  return error instanceof Failed && error.status < 500 && error.status !== 408;
}

function methodOf({ method, json, form, text }: Request): string {
  return method ?? ((json ?? form ?? text) === undefined ? 'GET' : 'POST');
}

function prepare(api: Api, request: Request): HttpRequest {
  const { path, query = {}, json, form, text = null } = request;
  const url = new URL(/^https?:/.test(path) ? path : api.baseUrl.replace(/\/$/, '') + path);
  for (const [name, value] of Object.entries(query)) {
    for (const each of [value ?? []].flat()) url.searchParams.append(name, String(each));
  }
  const headers: Record<string, string> = json === undefined ? {} : { 'content-type': 'application/json' };
  for (const [name, value] of Object.entries(api.headers ?? {})) headers[name.toLowerCase()] = value;
  if (form) headers['content-type'] = 'application/x-www-form-urlencoded';
  for (const [name, value] of Object.entries(request.headers ?? {})) headers[name.toLowerCase()] = value;
  const encoded = form ? String(new URLSearchParams(form)) : text;
  return { method: methodOf(request), url, headers, body: json === undefined ? encoded : JSON.stringify(json) };
}

function errorTextOf(api: Api, answer: Answer): string {
  try {
    return api.errorText?.(answer) || answer.text;
  } catch {
    // A proxy in front of the marketplace answers in a form of its own.
    return answer.text;
  }
}
