import { ByteWriter } from '../codec/bytes';
import type { Topic } from '../topic';
import { type Json, jsonConverter } from './json';
import type { Encoder } from './wire';

const MAX_UTF8_BYTES_PER_CHARACTER = 3;
const [QUOTE, BACKSLASH, COLON, COMMA, OPENING_BRACE, CLOSING_BRACE] = [0x22, 0x5c, 0x3a, 0x2c, 0x7b, 0x7d];

export function jsonEncoder<T>(topic: Topic<T>): Encoder<T> {
  const convert = jsonConverter(topic.shape);
  const out = new ByteWriter();
  return {
    add(records, value, headers): void {
      out.length = 0;
      writeJson(out, convert(value));
      records.add(topic.key(value), out.buffer, out.length, headers);
    },
  };
}

/**
 * Writes the bytes of `JSON.stringify`. Every change of stock is a small flat record for each channel, and for those
 * this takes half the time.
 */
export function writeJson(out: ByteWriter, value: Json): void {
  if (typeof value === 'string') writeString(out, value);
  else if (value === null || Number.isFinite(value)) writeAscii(out, String(value));
  else if (typeof value !== 'object' || Array.isArray(value)) writeStringified(out, value);
  else {
    out.byte(OPENING_BRACE);
    const start = out.length;
    for (const name in value) {
      const member = value[name];
      if (member === undefined) continue;
      if (out.length > start) out.byte(COMMA);
      writeString(out, name);
      out.byte(COLON);
      writeJson(out, member);
    }
    out.byte(CLOSING_BRACE);
  }
}

function writeString(out: ByteWriter, text: string): void {
  out.reserve(text.length + 2);
  const { buffer } = out;
  let at = out.length;
  buffer[at++] = QUOTE;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code < 0x20 || code > 0x7f || code === QUOTE || code === BACKSLASH) {
      writeStringified(out, text);
      return;
    }
    buffer[at++] = code;
  }
  buffer[at++] = QUOTE;
  out.length = at;
}

function writeAscii(out: ByteWriter, text: string): void {
  for (let i = 0; i < text.length; i++) out.byte(text.charCodeAt(i));
}

function writeStringified(out: ByteWriter, value: Json): void {
  const text = JSON.stringify(value);
  out.reserve(text.length * MAX_UTF8_BYTES_PER_CHARACTER);
  out.length += out.buffer.write(text, out.length);
}
