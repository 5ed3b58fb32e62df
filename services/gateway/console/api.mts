import type { z } from 'zod';
import type * as answers from '../answers.js';
import { ask } from './dialog.mjs';

export type Answer<K extends keyof typeof answers> = z.output<(typeof answers)[K]>;
export type Query = Readonly<Record<string, string | number | null>>;

type Access = 'read' | 'write';

/** Panels that are refused together share one question. */
const questions = new Map<Access, Promise<unknown>>();

export function search(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === null ? [] : [[name, String(value)]]));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

export async function get<K extends keyof typeof answers>(path: string, query: Query = {}): Promise<Answer<K>> {
  return (await call('read', path + search(query), {})).json();
}

export async function post<K extends keyof typeof answers>(path: string, body: object): Promise<Answer<K>> {
  return (await call('write', path, { method: 'POST', body: JSON.stringify(body) })).json();
}

/** Reads server-sent events through `fetch`, because `EventSource` cannot send a token. */
export async function* follow(channel: string, signal: AbortSignal): AsyncGenerator<Answer<'change'>[]> {
  const { body } = await call('read', `availability${search({ channel })}`, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
    const lines = (rest + part.value).split('\n');
    rest = lines.pop() ?? '';
    yield lines.filter((line) => line.startsWith('data: ')).map((line) => JSON.parse(line.slice(6)));
  }
}

async function call(access: Access, path: string, init: RequestInit): Promise<Response> {
  for (;;) {
    const token = sessionStorage.getItem(access);
    const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
    const response = await fetch(`v1/${path}`, { ...init, headers }).catch(() => {
      throw new Error('the gateway does not answer');
    });
    if (response.ok) return response;
    const { error } = await response.json().catch(() => ({ error: { message: `status ${response.status}` } }));
    if (response.status !== 401 && !(response.status === 403 && token)) throw new Error(error.message);
    if (token === sessionStorage.getItem(access)) await askForToken(access, token !== null);
  }
}

function askForToken(access: Access, again: boolean): Promise<unknown> {
  const question =
    questions.get(access) ??
    ask({
      title: `Enter the ${access} token`,
      text: again
        ? 'That token was refused.'
        : `It is the gateway's STOCKLINE_${access.toUpperCase()}_TOKEN. This tab keeps it until you close it.`,
      fields: [{ name: 'token', label: 'Token', type: 'password', pattern: ' *[!-~]+ *' }],
      confirm: 'Continue',
    }).then((answer) => {
      questions.delete(access);
      if (!answer) throw new Error(`this needs the ${access} token`);
      sessionStorage.setItem(access, answer.token ?? '');
    });
  questions.set(access, question);
  return question;
}
