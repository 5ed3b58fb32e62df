import { bodyOf } from '../kit/verdict';

const MAX_ANSWER_BYTES = 64 * 2 ** 20;

/** Header names are in lower case. */
export type HttpRequest = { method: string; url: URL; headers: Record<string, string>; body: string | null };
export type HttpResponse = Readonly<{ status: number; headers: Readonly<Record<string, string>>; body: Buffer }>;

/** Carries one request. Tests put a stand-in here, so that they need no network. */
export type Transport = (request: HttpRequest, signal: AbortSignal) => Promise<HttpResponse>;

/** A redirect would take the login to an address that nobody configured, so it is not followed. */
export const fetchTransport: Transport = async ({ url, ...request }, signal) => {
  const response = await fetch(url, { ...request, signal, redirect: 'manual' });
  const { status, headers } = response;
  return { status, headers: Object.fromEntries(headers), body: await bodyOf(response, MAX_ANSWER_BYTES) };
};
