import type { Signature } from '../../route';
import type { ROUTES } from '../../routes';
import { type Query, search } from './address';
import { type Access, askForToken, tokenFor } from './tokens';

// The paths, inputs and answers are those of the gateway's own routes, so a call that it would refuse does not compile.
type SignatureOf<R> = R extends { signature?: infer S } ? (S extends Signature ? S : never) : never;
type Operation = SignatureOf<(typeof ROUTES)[number]>;
type Operations<M> = { [O in Extract<Operation, { method: M }> as O['path']]: O };
type Reads = Operations<'GET'>;
type Writes = Operations<'POST'>;

export type ReadPath = keyof Reads;
export type Asked<P extends ReadPath> = Reads[P]['input'];
export type Answer<P extends ReadPath> = Reads[P]['answer'];
export type WritePath = keyof Writes;
export type Sent<P extends WritePath> = Writes[P]['input'];
export type Result<P extends WritePath> = Writes[P]['answer'];

/** A frozen gateway would otherwise keep the browser's six connections, and a dialog waiting. */
const TIMEOUT_MS = 30_000;

/** `status` is 0 if nothing was heard, so that a write may or may not have happened. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export async function get<P extends ReadPath>(path: P, query: Asked<P>, signal?: AbortSignal): Promise<Answer<P>> {
  return (await call('read', path + search(query as Query), { signal })).json();
}

export async function post<P extends WritePath>(path: P, body: Sent<P>): Promise<Result<P>> {
  return (await call('write', path, { method: 'POST', body: JSON.stringify(body) })).json();
}

/** Saves an answer as a file. A plain link could not send the token. */
export async function download(path: string, query: Query, fileName: string): Promise<void> {
  save(await (await call('read', path + search(query), {}, null)).blob(), fileName);
}

export function save(content: Blob, fileName: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}

/** Asks for a token when the gateway does. The address is relative, because a proxy may serve it under any path. */
export async function call(
  access: Access,
  path: string,
  init: RequestInit,
  timeoutMs: number | null = TIMEOUT_MS,
): Promise<Response> {
  for (;;) {
    const token = tokenFor(access);
    const authorization = token ? { authorization: `Bearer ${token}` } : undefined;
    const headers = { 'content-type': 'application/json', ...init.headers, ...authorization };
    const ends = [init.signal, timeoutMs !== null && AbortSignal.timeout(timeoutMs)].filter((end) => !!end);
    const response = await fetch(`.${path}`, { ...init, headers, signal: AbortSignal.any(ends) }).catch(() => {
      throw new ApiError(0, 'the gateway does not answer');
    });
    if (response.ok) return response;
    const { status } = response;
    const { error } = await response.json().catch(() => ({}));
    if (status !== 401 && !(status === 403 && token)) throw new ApiError(status, error?.message ?? `status ${status}`);
    if (token === tokenFor(access) && !(await askForToken(access))) {
      throw new ApiError(status, `this needs the ${access} token`);
    }
  }
}
