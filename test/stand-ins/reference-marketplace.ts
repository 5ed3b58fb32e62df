/** A made-up marketplace, whose API is in reference.ts. It is the shortest pattern for a real one. */
import { z } from 'zod';
import { address } from '../../connectors/marketplace/address';
import {
  type Account,
  type Context,
  defineMarketplace,
  type Listing,
  type OrderPage,
  type RejectionResult,
  type Untaken,
} from '../../connectors/marketplace/marketplace';
import { requestGrant } from '../../connectors/marketplace/oauth';
import { type PulledOrder, readOrder } from '../../connectors/marketplace/pulled-order';
import { LoginNeeded } from '../../connectors/marketplace/tokens';
import { linesOf, movementOf } from '../../connectors/shop';
import { formatTime } from '../../runtime/wire/time';
import { MINUTE_MS } from '../../schemas/values';

const OVERLAP_MS = MINUTE_MS;
const cost = { calls: 1 };

const settings = z.strictObject({ url: address });
const secrets = z.object({ CLIENT_SECRET: z.string(), REFRESH_TOKEN: z.string().optional() });

const listing = z
  .object({ id: z.string(), sku: z.string().nullable(), title: z.string(), quantity: z.int(), kind: z.string() })
  .transform(({ kind, ...rest }): Listing => (kind === 'stocked' ? rest : { ...rest, leaveAlone: kind }));
const listingPage = z.object({ items: z.array(listing), next: z.string().optional() });
const orderPage = z.object({ items: z.array(z.looseObject({ id: z.string() })), next: z.string().optional() });
const order = z.object({
  id: z.string(),
  status: z.enum(['pending', 'paid', 'shipped', 'cancelled']),
  updatedAt: z.number(),
  shippedAt: z.number().nullable(),
  replaces: z.array(z.string()),
  lines: z.array(z.object({ id: z.string(), sku: z.string().nullable(), quantity: z.int(), refunded: z.int() })),
});
const pushAnswer = z.object({ errors: z.array(z.object({ id: z.string(), reason: z.string() })) });

export const reference = defineMarketplace({
  name: 'reference',
  settings,
  secrets,
  limits: { calls: { perSecond: 50, burst: 50 }, updates: { perSecond: 10, burst: 10 } },
  open,
});

function open(context: Context<z.infer<typeof settings>, z.infer<typeof secrets>>): Account {
  const { CLIENT_SECRET: secret, REFRESH_TOKEN: firstToken } = context.secrets;
  const baseUrl = context.settings.url;
  const grant = (form: Record<string, string>): ReturnType<typeof requestGrant> =>
    requestGrant(context.http({ baseUrl }), { path: '/token', form: { ...form, client_secret: secret }, cost: {} });
  const tokens = context.tokens({
    encryptWith: secret,
    renew(stored) {
      const refreshToken = stored ?? firstToken;
      if (!refreshToken) throw new LoginNeeded('the seller has not logged in');
      return grant({ refresh_token: refreshToken });
    },
    walkThrough: async (person) => grant({ code: await person.ask(`Open ${baseUrl}/consent, and type its code:`) }),
  });
  const http = context.http({
    baseUrl,
    tokens,
    authorize: ({ headers }, token) => Object.assign(headers, { authorization: `Bearer ${token}` }),
  });

  return {
    pace: { pushSize: 50, readSize: 50, pushesPerSecond: 10, pullIntervalMs: 2000 },
    check: async () => (await http({ path: '/account', cost })).json(z.object({ account: z.string() })),
    async *listings(): AsyncIterable<Listing[]> {
      for (let after: string | undefined = ''; after !== undefined; ) {
        const page: z.infer<typeof listingPage> = (await http({ path: '/listings', query: { after }, cost })).json(
          listingPage,
        );
        yield page.items;
        after = page.next;
      }
    },
    async read(listings): Promise<Listing[]> {
      return (await http({ path: '/listings', query: { id: listings.map(({ id }) => id) }, cost })).json(listingPage)
        .items;
    },
    async *orders(cursor): AsyncIterable<OrderPage> {
      const filter = cursor === null ? { open: true } : { since: Number(cursor) - OVERLAP_MS };
      let began: number | undefined;
      for (let after: string | undefined = ''; after !== undefined; ) {
        const answer = await http({ path: '/orders', query: { ...filter, after }, cost });
        const page: z.infer<typeof orderPage> = answer.json(orderPage);
        began ??= answer.date;
        after = page.next;
        const orders = page.items.map((item) => readOrder(item.id, () => stateOf(item)));
        // Pages go by id and not by time, so only the last one can move the cursor.
        yield { orders, cursor: after === undefined ? String(began) : undefined };
      }
    },
    async push(changes): Promise<Untaken[]> {
      const json = changes.map(({ listing: { id }, quantity }) => ({ id, quantity }));
      const answer = await http({ path: '/quantities', json, cost: { ...cost, updates: 1 } });
      return answer.json(pushAnswer).errors.map((error) => ({ ...error, kind: 'refused' }));
    },
    async reject({ id, orderId, lineId, quantity }): Promise<RejectionResult> {
      const answer = await http({ path: '/refunds', json: { id, orderId, lineId, quantity }, cost, allow: [409] });
      return answer.status === 409 ? { askPerson: answer.text } : 'done';
    },
  };
}

function stateOf(payload: unknown): PulledOrder {
  const { id: orderId, status, updatedAt, shippedAt, replaces, lines: items } = order.parse(payload);
  const stocked = items.flatMap(({ id, sku, quantity, refunded }) =>
    sku ? [{ lineId: id, sku, quantity: quantity - refunded }] : [],
  );
  const lines = status === 'cancelled' ? [] : linesOf(stocked);
  const shipments = shippedAt ? movementOf(lines, { reference: 'parcel', occurredAt: formatTime(shippedAt) }) : [];
  const state = {
    type: 'state',
    occurredAt: formatTime(updatedAt),
    lines,
    shipments,
    paid: status !== 'pending',
  } as const;
  return { orderId, events: [state], skus: stocked.map(({ sku }) => sku), replaces };
}
