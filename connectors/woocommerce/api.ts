import { z } from 'zod';
import { address } from '../marketplace/address';
import { type Answer, basicLogin, type Http, type Request } from '../marketplace/http';
import type { Context } from '../marketplace/marketplace';

export const PAGE_SIZE = 100;
export const cost = { calls: 1 };

export const settings = z.strictObject({ url: address });
export const secrets = z.object({ CONSUMER_KEY: z.string(), CONSUMER_SECRET: z.string() });
export type WooContext = Context<z.infer<typeof settings>, z.infer<typeof secrets>>;

export const shopError = z.object({ code: z.string(), message: z.string() });
const rows = z.array(z.looseObject({ id: z.int() }));

export type Page = Readonly<{ rows: z.infer<typeof rows>; date: number }>;

export function openApi({ http, settings, secrets }: WooContext): Http {
  return http({
    baseUrl: `${settings.url.replace(/\/$/, '')}/wp-json/wc/v3`,
    headers: { authorization: basicLogin(secrets.CONSUMER_KEY, secrets.CONSUMER_SECRET), 'user-agent': 'Stockline' },
    errorText: wordsOf,
  });
}

export function wordsOf(answer: Answer): string {
  return answer.json(shopError).message;
}

/** With a `Z` as well as `dates_are_gmt`, a shop outside UTC applies its offset twice. */
export function modifiedAfter(time: number): Request['query'] {
  return { modified_after: new Date(time).toISOString().slice(0, 19), dates_are_gmt: true };
}

/**
 * Every row of a list, by id. A row that leaves the list moves all later ones forward, so each page is asked for from
 * the last row of the one before, and from further back if that row is not on it.
 */
export async function* pagesOf(http: Http, path: string, filter: Request['query']): AsyncIterable<Page> {
  for (let offset = 0, lastId = 0, isLast = false; !isLast; ) {
    const query = { ...filter, orderby: 'id', order: 'asc', per_page: PAGE_SIZE, offset };
    const answer = await http({ path, query, cost });
    const page = answer.json(rows);
    if (offset > 0 && (page[0]?.id ?? Infinity) > lastId) {
      offset = Math.max(0, offset - PAGE_SIZE + 1);
      continue;
    }
    // A cache in front of the shop may drop the header, and then only an empty page is the end.
    isLast = page.length <= 1 || offset + page.length >= Number(answer.headers['x-wp-total']);
    yield { rows: page.filter(({ id }) => id > lastId), date: answer.date };
    lastId = Math.max(lastId, page.at(-1)?.id ?? 0);
    offset += page.length - 1;
  }
}

export async function allOf(http: Http, path: string, filter: Request['query']): Promise<Page['rows']> {
  const all: Page['rows'] = [];
  for await (const page of pagesOf(http, path, filter)) all.push(...page.rows);
  return all;
}
