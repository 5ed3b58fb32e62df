/**
 * WooCommerce lowers `stock_quantity` only when a pending order is paid. Until then its checkout holds the units in a
 * table of its own, and sells only the rest. So what is left to sell is the quantity less the holds, and a push that
 * left them out would take a pending order off twice.
 */
import { z } from 'zod';
import type { Clock } from '../../runtime/time/clock';
import { MINUTE_MS } from '../../schemas/values';
import type { Http } from '../marketplace/http';
import type { Listing } from '../marketplace/marketplace';
import { name } from '../shop';
import { cost, PAGE_SIZE, type Page } from './api';
import { gmt, ORDER_FIELDS } from './order-state';

const CHECKOUTS = ['checkout', 'store-api'];
/** A hold is taken to end this much early, so that its units are off the listing before the shop lets go of them. */
const MARGIN_MS = 5 * MINUTE_MS;
const OPTIONS_LAST_MS = 5 * MINUTE_MS;

const pendingOrder = z.object({
  status: z.literal('pending'),
  created_via: z.enum(CHECKOUTS),
  date_created_gmt: gmt,
  date_paid_gmt: z.null(),
  line_items: z.array(z.object({ product_id: z.int(), variation_id: z.int(), sku: name, quantity: z.int() })),
});
type HeldLine = z.infer<typeof pendingOrder>['line_items'][number];
type Options = Readonly<{ managesStock: boolean; holdMs: number; readAt: number }>;

export class Holds {
  private known: Options | null = null;
  private lines: readonly HeldLine[] = [];

  constructor(
    private readonly http: Http,
    private readonly clock: Clock,
  ) {}

  async options(): Promise<Options> {
    const readAt = this.clock.elapsed();
    if (this.known && readAt < this.known.readAt + OPTIONS_LAST_MS) return this.known;
    const answer = await this.http({ path: '/settings/products', query: { _fields: 'id,value' }, cost });
    const given = answer.json(z.array(z.object({ id: z.string(), value: z.unknown() })));
    const option = (key: string): unknown => given.find(({ id }) => id === `woocommerce_${key}`)?.value;
    const holdMs = (Number(option('hold_stock_minutes')) || 0) * MINUTE_MS;
    this.known = { managesStock: option('manage_stock') === 'yes', holdMs, readAt };
    return this.known;
  }

  /** Returns the checkout's newest pending orders. A hold beyond those is not counted, which only offers less. */
  async refresh(): Promise<Page> {
    await this.options();
    const query = { status: 'pending', created_via: CHECKOUTS.join(), per_page: PAGE_SIZE, _fields: ORDER_FIELDS };
    const answer = await this.http({ path: '/orders', query, cost });
    const rows = answer.json(z.array(z.looseObject({ id: z.int() })));
    this.lines = rows.flatMap((row) => this.heldOf(row, answer.date));
    return { rows, date: answer.date };
  }

  /** `now` is by the shop's clock. An order that staff or a program made has no hold. */
  heldOf(order: unknown, now: number): HeldLine[] {
    const pending = pendingOrder.safeParse(order).data;
    const isHeld = pending && now < pending.date_created_gmt + (this.known?.holdMs ?? 0) - MARGIN_MS;
    return isHeld ? pending.line_items : [];
  }

  /** As of the last refresh. */
  unitsOf({ id, sku }: Pick<Listing, 'id' | 'sku'>): number {
    const isOwn = (line: HeldLine): boolean =>
      line.sku === sku && [line.product_id, line.variation_id].includes(Number(id));
    return this.lines.reduce((units, line) => units + (isOwn(line) ? line.quantity : 0), 0);
  }
}
