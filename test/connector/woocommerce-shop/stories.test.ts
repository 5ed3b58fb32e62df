import { MINUTE } from '../market';
import { realShop } from './real-shop';

describe('a real shop:', () => {
  const { story, seller } = realShop();
  const { list, sell, change, quantities, settle, levels, writes } = seller;
  const askedOfPeople = async () => (await story.market.alerts('oversold')).filter((text) => text.includes('by hand'));
  const pushed = () => writes.flatMap(({ answer }) => answer.update ?? []).map((row) => row.stock_quantity);
  const vary = (parent, sku: string, quantity: number, more = {}) =>
    list(sku, quantity, more, `/products/${parent.id}/variations`);
  const variable = (sku: string, manage_stock: boolean) => list(sku, 4, { type: 'variable', manage_stock });

  test('it sets every listing that is its to set, and follows new ones and hand edits', async () => {
    const [plain, odd] = [list('A', 4), list('a/b, "c" é', 4)];
    const [shirt, shared, mixed] = [variable('SHIRT', false), variable('SHARED', true), variable('MIXED', true)];
    const [small, nameless] = [vary(shirt, 'SHIRT-S', 4), vary(shirt, '', 4)];
    vary(shared, '', 0, { manage_stock: false });
    vary(mixed, 'MIXED-S', 0, { manage_stock: false });
    const untouched = [
      nameless,
      mixed,
      list('', 4),
      list('NEVER-COUNTED', 4),
      list('GIFT', 4, { manage_stock: false }),
    ];
    await seller.start({ A: 9, [odd.sku]: 0, SHIRT: 1, 'SHIRT-S': 2, SHARED: 6, MIXED: 1, GIFT: 1, LATE: 3 });
    expect(quantities(plain, odd, small, shared, ...untouched)).toEqual([9, 0, 2, 6, 4, 4, 4, 4, null]);

    sell([
      [small, 1],
      [plain, 2],
    ]);
    await settle();
    const late = list('LATE', 50);
    await story.market.clock.advance(6 * MINUTE);
    seller.call('PUT', `/products/${plain.id}`, { stock_quantity: 40 });
    await story.market.clock.advance(6 * MINUTE);
    expect(quantities(late, plain, small)).toEqual([3, 7, 1]);
    expect(await story.market.alerts('listing_edited')).toEqual([expect.stringContaining('A from 7 to 40')]);
    expect(await story.market.alerts('channel_stale')).toEqual([]);
  });

  test('it books every order once, across a crash, the bin and a return', async () => {
    const product = list('A', 100);
    change(sell([[product, 50]]), { status: 'completed' });
    const open = [{ set_paid: true }, { status: 'on-hold' }, { set_paid: true }].map((how) =>
      sell([[product, 1]], how),
    );
    await seller.start({ A: 100 });
    // The overlap of the second pull finds the completed order, which left after the count.
    expect(await levels('A')).toEqual({ onHand: 50, reserved: 3 });

    await story.market.killConnectors();
    const later = sell([[product, 4]]);
    change(open[0], { status: 'cancelled' });
    seller.call('DELETE', `/orders/${open[1].id}`);
    change(later, { status: 'completed' });
    await story.market.startConnectors();
    await settle();
    expect([await levels('A'), ...quantities(product)]).toEqual([{ onHand: 46, reserved: 1 }, 45]);

    const line_items = [{ id: later.line_items[0].id, quantity: 1, refund_total: 5 }];
    seller.call('POST', `/orders/${later.id}/refunds`, { amount: '5', line_items });
    await settle();
    expect([await levels('A'), ...quantities(product)]).toEqual([{ onHand: 47, reserved: 1 }, 46]);
  });

  test('a push never gives back a unit that has just been sold', async () => {
    const product = list('A', 10);
    await seller.start({ A: 10 });
    sell([[product, 6]]);
    await story.market.sellAtTill('A', 1);
    await settle();
    expect([pushed(), quantities(product)]).toEqual([[3], [3]]);
  });

  test('a pending order is not subtracted twice', async () => {
    const product = list('A', 10);
    await seller.start({ A: 10 });
    const atCheckout = sell([[product, 3]], { created_via: 'checkout' });
    await settle();
    await story.market.sellAtTill('A', 1);
    await settle();
    // The checkout holds three of the nine.
    expect([await levels('A'), ...quantities(product)]).toEqual([{ onHand: 10, reserved: 4 }, 9]);
    change(atCheckout, { set_paid: true });
    expect(quantities(product)).toEqual([6]);
    await settle();
    expect(pushed()).toEqual([9]);

    // Nothing holds an order that staff enter, so it comes off at once, and is put right after its payment.
    const byStaff = sell([[product, 2]], {});
    await settle();
    expect(quantities(product)).toEqual([4]);
    change(byStaff, { set_paid: true });
    await settle();
    expect([quantities(product), await story.market.alerts('listing_edited')]).toEqual([[4], []]);
  });

  test('cancelling an oversold order does not put the unit back on sale', async () => {
    const product = list('A', 1);
    await seller.start({ A: 1 });
    const order = await seller.oversell(product, 1, () => sell([[product, 1]], { status: 'on-hold' }));
    // No push followed the cancellation, so the unit was not on sale even for a moment.
    expect([pushed().at(-1), writes.at(-1).sent, quantities(product)]).toEqual([-1, { status: 'cancelled' }, [0]]);
    expect([seller.order(order).status, await askedOfPeople()]).toEqual(['cancelled', []]);
  });

  test('an oversold line is refunded once with its tax and no restock, and the last one with the shipping', async () => {
    seller.call('PUT', '/settings/general/woocommerce_calc_taxes', { value: 'yes' });
    seller.call('POST', '/taxes', { rate: '23', shipping: true });
    const [short, alone, other] = [list('A', 2, { regular_price: '4.99' }), list('B', 1), list('C', 5)];
    await seller.start({ A: 2, B: 1, C: 5 });
    const paid = { set_paid: true, shipping_lines: [{ method_id: 'flat_rate', total: '3.00' }] };
    // The shop makes the first refund, and the connector does not hear so.
    story.remote.loses = ({ method, url }) =>
      method === 'POST' && url.pathname.endsWith('refunds') && !writes.some(({ sent }) => sent.reason)
        ? 'answers'
        : null;
    const lines = [
      [short, 2],
      [other, 1],
    ];
    const mixed = await seller.oversell(short, 2, () => sell(lines, paid));
    const whole = await seller.oversell(alone, 1, () => sell([[alone, 1]], paid));
    const outcomes = [mixed, whole]
      .map(seller.order)
      .map(({ status, refunds }) => [status, refunds.map((r) => r.total)]);
    expect(outcomes).toEqual([
      ['processing', ['-12.28']],
      ['refunded', ['-9.84']],
    ]);
    change(mixed, { status: 'completed' });
    await settle();
    expect([quantities(short, alone, other), pushed().filter(Boolean), await askedOfPeople()]).toEqual([
      [0, 0, 4],
      [],
      [],
    ]);
    expect([await levels('A'), await levels('C')]).toEqual([
      { onHand: 2, reserved: 2 },
      { onHand: 4, reserved: 0 },
    ]);
  });

  test('a person is asked if the payment method cannot refund, and their cancellation is corrected', async () => {
    const product = list('A', 1);
    await seller.start({ A: 1 });
    const byTransfer = { set_paid: true, payment_method: 'bacs' };
    const order = await seller.oversell(product, 1, () => sell([[product, 1]], byTransfer));
    expect(await askedOfPeople()).toEqual([expect.stringContaining('does not support automatic refunds')]);
    change(order, { status: 'cancelled' });
    expect(quantities(product)).toEqual([1]);
    await settle();
    expect([quantities(product), seller.order(order).refunds]).toEqual([[0], []]);
  });

  test('watching changes nothing, going live acts on no earlier rejection, and removal zeroes', async () => {
    const { market, remote } = story;
    const [short, plenty] = [list('A', 5), list('B', 5)];
    remote.settings = {};
    await seller.start({ A: 1, B: 8 });
    const order = sell([[short, 2]]);
    await settle();
    expect([writes, (await market.records('orders.rejections')).length > 0]).toEqual([[], true]);

    remote.settings = { mode: 'live' };
    await market.apply();
    await settle();
    expect([quantities(short, plenty), seller.order(order).refunds, await askedOfPeople()]).toEqual([
      [1, 8],
      [],
      [expect.stringContaining('only watched')],
    ]);

    await market.stopConnectors();
    remote.settings = null;
    await market.apply();
    await market.startConnectors();
    await settle();
    expect(quantities(short, plenty)).toEqual([0, 0]);
  });

  test('a removed channel books what it sold before its zeros, and none of its later orders', async () => {
    const { market, remote } = story;
    const product = list('A', 9);
    await seller.start({ A: 9 });
    await market.stopConnectors();
    sell([[product, 2]]);
    remote.settings = null;
    await market.apply();
    await market.startConnectors();
    await settle();
    expect([await levels('A'), ...quantities(product)]).toEqual([{ onHand: 9, reserved: 2 }, 0]);

    await market.clock.advance(16 * MINUTE);
    seller.call('PUT', `/products/${product.id}`, { stock_quantity: 4 });
    sell([[product, 1]]);
    await settle();
    expect([await levels('A'), ...quantities(product)]).toEqual([{ onHand: 9, reserved: 2 }, 3]);
  });
});
