import { liftStrike, lotDetail } from '../../client/queries/auctions';
import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { bid, close, deposit, lot, outbound, topUp, withdrawn } from '../support/auction-events';
import { at, BASE_SETTINGS, count, level, summarise } from '../support/scenario';

let sandbox: Sandbox;
const setTime = (time) => sandbox.setTime(Date.parse(at(time)));
const report = async () => summarise(await sandbox.run(reportOf(sandbox.connection)));
const detail = (lotId) => sandbox.run(lotDetail(sandbox.connection, lotId));

async function metric(name) {
  const host = sandbox.hosts.get('auctions');
  await sandbox.run(host.measure());
  const text = await host.registry.metrics();
  return Number(new RegExp(`^${name}\\S* (\\S+)$`, 'm').exec(text)[1]);
}

/** Readers of inbound topics get nothing at first, as when a long backlog lies ahead of an event. */
function slowInboundReads() {
  const { log, clock } = sandbox.connection;
  const follow = log.follow.bind(log);
  const opensAt = clock.elapsed() + 3000;
  jest.spyOn(log, 'follow').mockImplementation((from, onReady) => {
    const cursor = follow(from, onReady);
    if (!from.topic.endsWith('.events')) return cursor;
    clock.schedule(onReady, opensAt - clock.elapsed(), 'work');
    return { take: () => (clock.elapsed() < opensAt ? null : cursor.take()), close: () => cursor.close() };
  });
}

beforeEach(async () => {
  const settings = { ...BASE_SETTINGS, auctions: { strikeLimit: 1 } };
  sandbox = await Sandbox.start({ settings, now: Date.parse(at('23:00')) });
  await sandbox.send(count('A', 2, '01:00'));
});
afterEach(() => sandbox.close());

describe('while the ledger has not answered', () => {
  beforeEach(() => sandbox.stopServices('ledger'));

  test('bids count until the close, a top-up waits, and the lot settles with the answer', async () => {
    await sandbox.send(lot('L', 'A'), bid('L', 'b1', 5000), close('L'), bid('L', 'b2', 9000), withdrawn('L'));
    await sandbox.send(topUp('L', 5200, '05:00'));
    expect((await detail('L')).status).toBe('pending');
    await sandbox.startServices('ledger');
    expect(await report()).toMatchObject({
      lots: { L: { status: 'sold', winner: 'b1', escrow: 'held' } },
      bidders: { b1: { deposit: { EUR: 200 } } },
      outcomes: ['L/A reserved'],
      settlements: 1,
    });
    expect((await detail('L')).bids.map(({ verdict }) => verdict)).toEqual(['counted', 'not_open']);
  });

  test('a lot that is then refused gives the top-up back', async () => {
    await sandbox.send(lot('L', 'B'), bid('L', 'b1', 5000), close('L'), topUp('L', 5000, '05:00'));
    await sandbox.startServices('ledger');
    const expected = { lots: { L: { status: 'refused', paid: 0 } }, bidders: { b1: { deposit: { EUR: 5000 } } } };
    expect(await report()).toMatchObject({ ...expected, settlements: 0 });
  });

  test('a withdrawal frees the assets for the next lot', async () => {
    const all = { assets: [{ sku: 'A', quantity: 2 }] };
    await sandbox.send(lot('L', 'A', all), withdrawn('L'), lot('M', 'A', all));
    await sandbox.startServices('ledger');
    const lots = { L: { status: 'withdrawn' }, M: { status: 'open' } };
    expect(await report()).toMatchObject({ lots, stock: { A: level(2, 2, 0) } });
  });

  test('a lot past its end is overdue, and its delay is measured when it settles', async () => {
    const delay = 'stockline_lot_settlement_delay_seconds_sum';
    const before = await metric(delay);
    await sandbox.send(lot('L', 'A'), lot('M', 'A', { endsAt: at('2d 00:00') }));
    await setTime('1d 12:05');
    expect(await metric('stockline_lots_overdue')).toBe(1);
    await sandbox.startServices('ledger');
    expect([await metric('stockline_lots_overdue'), (await metric(delay)) - before]).toEqual([0, 300]);
  });
});

test('after an outage over the end, queued bids count and a late withdrawal does not', async () => {
  await sandbox.send(lot('L', 'A'));
  await sandbox.stopServices('auctions');
  await sandbox.send(bid('L', 'b1', 5000, '1d 11:59'));
  await setTime('1d 13:00');
  await sandbox.send(withdrawn('L', '1d 13:00'));
  slowInboundReads();
  await sandbox.startServices('auctions');
  expect(await detail('L')).toMatchObject({ status: 'sold', winner: 'b1' });
});

describe('an escrow that is short', () => {
  beforeEach(() => sandbox.send(lot('L', 'A'), deposit('b1', 2000), bid('L', 'b1', 5000), close('L')));

  async function outage(service, sentAt, event) {
    await sandbox.stopServices(service);
    await setTime(sentAt);
    await sandbox.send(event);
    await setTime('20d 00:00');
    slowInboundReads();
    await sandbox.startServices(service);
    const { lots, bidders } = await report();
    return [lots.L.status, lots.L.escrow, bidders.b1.strikes, bidders.b1.deposit.EUR];
  }

  test.each([topUp('L', 3000, '6d 00:00'), deposit('b1', 3000, '6d 00:00')])(
    'earns no strike if a $value.type was waiting in the topic during an outage',
    async (payment) => expect(await outage('auctions', '6d 00:00', payment)).toEqual(['sold', 'held', 0, 0]),
  );

  test.each([topUp('L', 3000, '8d 00:00'), deposit('b1', 3000, '8d 00:00')])(
    'earns one if that $value.type came after the deadline',
    async (payment) =>
      expect(await outage('auctions', '8d 00:00', payment)).toEqual(['defaulted', 'cancelled', 1, 5000]),
  );

  test('earns none if its cancellation was waiting for the orders service', async () => {
    const cancel = outbound('cancelled', 'L', '6d 00:00');
    expect(await outage('orders', '6d 00:00', cancel)).toEqual(['no_sale', 'cancelled', 0, 2000]);
  });

  test('keeps the money if a shipment was waiting for the orders service', async () => {
    const shipment = outbound('shipped', 'L', '6d 00:00');
    expect(await outage('orders', '6d 00:00', shipment)).toEqual(['defaulted', 'cancelled', 1, 0]);
  });

  test.each([
    ['cancelled', level(2, 0, 2)],
    ['shipped', level(1, 0, 1)],
  ])('leaves nothing reserved if its order is %s while the default is under way', async (type, stock) => {
    await sandbox.stopServices('ledger');
    await setTime('9d 00:00');
    await sandbox.send(outbound(type, 'L', '9d 00:00'));
    await sandbox.startServices('ledger');
    expect((await report()).stock.A).toMatchObject(stock);
  });

  test('bars its winner, until the strike is lifted', async () => {
    await setTime('9d 00:00');
    await sandbox.send(lot('M', 'A', { endsAt: at('10d 00:00') }), bid('M', 'b1', 1000));
    const lift = () => sandbox.run(liftStrike(sandbox.connection, { bidder: 'b1', by: 'sam', reason: 'bank outage' }));
    expect((await lift()).strikes).toBe(0);
    await expect(lift()).rejects.toThrow('has no strike');
    await sandbox.send(bid('M', 'b1', 1100));
    expect((await detail('M')).bids.map(({ verdict }) => verdict)).toEqual(['barred', 'counted']);
  });
});
