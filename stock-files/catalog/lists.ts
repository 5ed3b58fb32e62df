import { z } from 'zod';

// How a kit's parts and a SKU's channels are written in one cell. A list that the plain form cannot hold is JSON.

export type Component = Readonly<{ sku: string; quantity: number }>;

/** A comma separates items only where nothing else does, and never between two digits. */
const SEPARATOR = /[;|\n]/;
const COMMA = /,(?!\d)|(?<!\d),/;
const COUNT_LAST = /^(?<sku>.+?)(?:\s*[:*=×]\s*|\s+x\s*)(?<count>-?[\d.,]+)$/i;
const COUNT_FIRST = /^(?<count>-?[\d.,]+)(?:\s*[*×]\s*|\s*x\s+)(?<sku>.+)$/i;
/** What is left in a SKU when an item was not understood, as in `MUG:two`, `MUG (2)` and `1:1,2:1`. */
const NOT_A_SKU = /[:*=×]|\s\(|\sx\s/i;
const NONE = 'none';

const jsonComponents = z.array(z.object({ sku: z.string(), quantity: z.number() }));

function itemsOf(text: string): string[] {
  const items = text.split(SEPARATOR.test(text) ? SEPARATOR : COMMA);
  return items.map((item) => item.trim()).filter(Boolean);
}

/** Returns the parts, or the item that is not one. */
export function readComponents(text: string, readNumber: (text: string) => number | null): Component[] | string {
  if (text.startsWith('[{')) return readJson(text) ?? text;
  const parts: Component[] = [];
  for (const item of itemsOf(text)) {
    const [last, first] = [COUNT_LAST.exec(item), COUNT_FIRST.exec(item)];
    const { sku = item, count = '1' } = (last ?? first)?.groups ?? {};
    const quantity = readNumber(count);
    if (quantity === null || NOT_A_SKU.test(sku) || (last && first)) return item;
    parts.push({ sku, quantity });
  }
  return parts;
}

function readJson(text: string): Component[] | null {
  try {
    return jsonComponents.parse(JSON.parse(text));
  } catch {
    return null;
  }
}

export function writeComponents(parts: readonly Component[]): string {
  // Three decimals could be read as a thousands separator, which JSON rules out.
  const isPlain = parts.every(
    ({ sku, quantity }) => /^[\p{L}\p{N}_./-]+$/u.test(sku) && !/\.\d{3}/.test(String(quantity)),
  );
  return isPlain ? parts.map(({ sku, quantity }) => `${sku}:${quantity}`).join('; ') : JSON.stringify(parts);
}

export function readChannels(text: string): string[] {
  return text.toLowerCase() === NONE ? [] : itemsOf(text);
}

export function writeChannels(channels: readonly string[]): string {
  return channels.length === 0 ? NONE : channels.join('; ');
}
