import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'yaml';
import { parseSettings } from '../../domain/settings';
import { chargesFor, scheduleFor } from './fees';

const charges = (price, auctions, currency = 'EUR') =>
  chargesFor(price, scheduleFor(parseSettings({ auctions }).auctions, currency));
const commission = (price, auctions, currency?) => charges(price, auctions, currency).platformFee;

test.each([
  [5004, 10, 500],
  [5005, 10, 501],
  // Floating point gives 34.49999999999999 for this half.
  [3000, 1.15, 35],
  [99_999_999_999_999, 12.345678, 12_345_678_000_000],
  [0, 10, 0],
])('%d at %d%% is %d, rounded half up', (price, commissionPercent, fee) => {
  expect(commission(price, { commissionPercent })).toBe(fee);
});

test('each tier takes its own slice of the price, and the sum is rounded once', () => {
  const commissionTiers = [
    { above: 10_004, percent: 5 },
    { above: 100_000, percent: 0 },
  ];
  const prices = [10_004, 10_012, 100_000, 900_000];
  expect(prices.map((price) => commission(price, { commissionTiers }))).toEqual([1000, 1001, 5500, 5500]);
});

test('the commission stays between its minimum and its cap, and within the price', () => {
  const limits = { commissionMinimum: 200, commissionCap: 1000 };
  expect([150, 1000, 5000, 50_000].map((price) => commission(price, limits))).toEqual([150, 200, 500, 1000]);
});

test("a buyer's fees raise the amount due, and a seller's lower the payout", () => {
  const fees = [
    { name: 'premium', payer: 'buyer', percent: 12.5, minimum: 100 },
    { name: 'handling', payer: 'seller', percent: 2.9, flat: 30 },
  ];
  expect(charges(10_000, { fees })).toEqual({
    amountDue: 11_250,
    platformFee: 1000,
    sellerPayout: 8680,
    fees: [
      { name: 'premium', payer: 'buyer', amount: 1250 },
      { name: 'handling', payer: 'seller', amount: 320 },
    ],
  });
});

test("the manual's schedule gives the manual's figures", () => {
  const manual = readFileSync(join(__dirname, '../../docs/auctions.md'), 'utf8');
  expect(charges(150_000, parse(/```yaml\n(.*?)```/s.exec(manual)[1]).auctions)).toMatchObject({
    amountDue: 168_750,
    platformFee: 12_500,
    sellerPayout: 137_350,
    fees: [{ amount: 18_750 }, { amount: 150 }],
  });
});

test('a currency with a schedule of its own uses only that', () => {
  const auctions = { commissionMinimum: 900, currencies: { JPY: { commissionPercent: 8 } } };
  expect(['JPY', 'EUR', 'constructor'].map((currency) => commission(5000, auctions, currency))).toEqual([
    400, 900, 900,
  ]);
});

test('the parts are never negative, and sum to what the buyer pays', () => {
  const amount = fc.oneof(fc.nat(10_000), fc.integer({ min: 0, max: 1e14 }));
  const percent = fc.nat(100_000).map((thousandths) => thousandths / 1000);
  const fee = fc.record({ payer: fc.constantFrom('buyer', 'seller'), percent, flat: amount, minimum: amount });
  const property = fc.property(
    amount,
    percent,
    amount,
    fc.array(fee, { maxLength: 10 }),
    (price, rate, least, extra) => {
      const fees = extra.map((own, at) => ({ ...own, name: `fee ${at}` }));
      const result = charges(price, { commissionPercent: rate, commissionMinimum: least, fees });
      const parts = [result.sellerPayout, result.platformFee, ...result.fees.map((own) => own.amount)];
      expect(Math.min(...parts)).toBeGreaterThanOrEqual(0);
      expect(parts.reduce((sum, part) => sum + BigInt(part), 0n)).toBe(BigInt(result.amountDue));
      expect(result.amountDue).toBeLessThan(2 ** 52);
    },
  );
  fc.assert(property, { seed: 5, numRuns: 300 });
});

const premium = { name: 'premium', payer: 'buyer' };
const tier = { above: 5, percent: 1 };
test.each([
  [{ commissionPercent: 1.0000001 }, 'auctions.commissionPercent: use at most 6'],
  [{ commissionMinimum: 5, commissionCap: 4 }, 'auctions.commissionCap: is below'],
  [{ commissionTiers: [tier, tier] }, 'auctions.commissionTiers: list tiers'],
  [{ fees: [premium, premium] }, 'auctions.fees: give each'],
  [{ fees: [{ ...premium, minimum: 5, cap: 4 }] }, 'auctions.fees.0.cap: is below'],
  [{ currencies: { JPY: { commission: 4 } } }, 'auctions.currencies.JPY.commission: unknown'],
  [{ commission: 4 }, 'auctions.commission: unknown'],
])('%j is refused by name', (auctions, message) => {
  expect(() => parseSettings({ auctions })).toThrow(message);
});
