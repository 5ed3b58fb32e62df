import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { DAY_MS } from '../../schemas/values';
import { bid, deposit, lot } from '../support/auction-events';
import { at, BASE_SETTINGS, count } from '../support/scenario';

/** 149 eBay auctions, from Jank and Shmueli, "Modeling Online Auctions". */
const FILE = join(__dirname, '../../../shared/data/ebay-xbox-bids.csv');
const START = Date.parse(at('02:00'));

const cents = (dollars) => Math.round(Number(dollars) * 100);
const daysOn = (days) => new Date(START + Math.round(days * DAY_MS)).toISOString();

function readAuctions() {
  const rows = parse<Record<string, string>>(readFileSync(FILE), { columns: true });
  return [...new Set(rows.map((row) => row.auctionid))].map((id) => {
    const bids = rows.filter((row) => row.auctionid === id);
    const price = cents(bids[0].price);
    const winner = bids.find((row) => cents(row.bid) === price).bidder;
    return { id, bids, price, winner, startPrice: cents(bids[0].openbid), days: parseInt(bids[0].auction_type, 10) };
  });
}

/** Each lot has a currency of its own, so that a bidder's deposit for one cannot pay for another. */
async function run(auctions) {
  const sandbox = await Sandbox.start({ settings: BASE_SETTINGS, now: START });
  try {
    await sandbox.send(count('xbox', auctions.length, '01:00'));
    await sandbox.send(
      ...auctions.flatMap(({ id, bids, winner, startPrice, days, reservePrice, onFile = 0 }) => [
        lot(id, 'xbox', { startPrice, reservePrice, currency: id, endsAt: daysOn(days) }),
        deposit(winner, onFile, '02:00', id),
        ...bids.map((row) => bid(id, row.bidder, cents(row.bid), daysOn(row.bidtime))),
      ]),
    );
    await sandbox.setTime(START + 7 * DAY_MS);
    return await sandbox.run(reportOf(sandbox.connection));
  } finally {
    await sandbox.close();
  }
}

(existsSync(FILE) ? describe : describe.skip)('the real auctions in ../shared/data/ebay-xbox-bids.csv', () => {
  test('all 149 close at their real price', async () => {
    const auctions = readAuctions();
    const { lots } = await run(auctions);
    expect(auctions).toHaveLength(149);
    expect(auctions.map(({ id }) => [id, lots[id].status, lots[id].winner, lots[id].price])).toEqual(
      auctions.map(({ id, winner, price }) => [id, 'sold', winner, price]),
    );
  });

  test('a cent either side of the reserve or the deposit decides how each ends', async () => {
    const auctions = readAuctions().map((auction, index) => {
      const { price } = auction;
      const cases = [
        { reservePrice: price + 1, onFile: price, ends: ['no_sale', null, 0] },
        { reservePrice: price, onFile: price, ends: ['sold', 'held', price] },
        { reservePrice: price, onFile: price - 1, ends: ['sold', 'pending_deposit', price - 1] },
      ];
      return { ...auction, ...cases[index % 3] };
    });
    const { lots, stock, topics } = await run(auctions);
    const endings = auctions.map(({ id }) => [lots[id].status, lots[id].escrow, lots[id].depositApplied]);
    expect(endings).toEqual(auctions.map(({ ends }) => ends));
    expect([stock.xbox.reserved, topics['orders.outcomes'].length]).toEqual([99, 50]);
  });
});
