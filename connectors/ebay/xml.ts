import { SaxesParser } from 'saxes';
import { z } from 'zod';

type Children = Record<string, unknown>;

/** An element becomes its text, or an object of its children. A name that repeats becomes an array. */
export function fromXml(xml: string): unknown {
  const root = { text: '', children: new Map<string, unknown[]>() };
  const open = [root];
  const parser = new SaxesParser();
  const addText = (text: string): void => {
    (open.at(-1) ?? root).text += text;
  };
  parser.on('opentag', () => open.push({ text: '', children: new Map() }));
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('closetag', ({ name }) => {
    const { text, children } = open.pop() ?? root;
    const entries = [...children].map(([child, values]) => [child, values.length > 1 ? values : values[0]]);
    const siblings = (open.at(-1) ?? root).children;
    if (!siblings.has(name)) siblings.set(name, []);
    siblings.get(name)?.push(entries.length > 0 ? Object.fromEntries(entries) : text.trim() ? text : undefined);
  });
  parser.write(xml).close();
  return [...root.children.values()][0]?.[0];
}

/** The reverse of `fromXml`, for the children of one element. */
export function toXml(children: Children): string {
  const content = (value: unknown): string =>
    typeof value === 'object'
      ? toXml(value as Children)
      : String(value).replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return Object.entries(children)
    .flatMap(([name, values]) => [values ?? []].flat().map((value) => `<${name}>${content(value)}</${name}>`))
    .join('');
}

/** An element that may come any number of times. */
export function repeated<T>(element: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .unknown()
    .optional()
    .transform((value): unknown => [value ?? []].flat())
    .pipe(z.array(element));
}

export const integer = z.string().transform(Number).pipe(z.int());
