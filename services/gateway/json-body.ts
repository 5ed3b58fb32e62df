import { messageOf } from '../../runtime/errors';
import { MAX_DEPTH } from './limits';
import { Refusal } from './refusal';

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^\d{16,}$/;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function readJson(body: Buffer): unknown {
  checkDepth(body);
  try {
    return JSON.parse(utf8.decode(body));
  } catch (error) {
    throw new Refusal(400, `the body is not JSON in UTF-8: ${messageOf(error)}`);
  }
}

/** Gives long integers as strings. As numbers, two ids above 2^53 could round to the same one. */
export function readJsonWithLongIds(body: Buffer): unknown {
  // The pattern tells strings from numbers only in valid JSON.
  readJson(body);
  const quoteLong = (token: string): string => (LONG_INTEGER.test(token) ? `"${token}"` : token);
  return JSON.parse(utf8.decode(body).replace(STRING_OR_NUMBER, quoteLong));
}

function checkDepth(body: Buffer): void {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < body.length; at++) {
    const byte = body[at];
    if (byte === QUOTE) inString = !inString;
    else if (inString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if ((byte === OPEN_LIST || byte === OPEN_OBJECT) && ++depth > MAX_DEPTH) {
      throw new Refusal(400, `the body is nested more than ${MAX_DEPTH} levels deep`);
    }
  }
}
