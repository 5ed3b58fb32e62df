import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/i.test(host);
}

/** Compares digests, so that neither the token's content nor its length shows in the time taken. */
export function bearsToken(request: IncomingMessage, token: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(request.headers.authorization ?? ''), digest(`Bearer ${token}`));
}

/** False when a page has had its own domain name pointed at loopback, to get round the browser's same-origin rule. */
export function namesLoopback(request: IncomingMessage): boolean {
  return isLoopback((request.headers.host ?? '').replace(/:\d+$/, ''));
}
