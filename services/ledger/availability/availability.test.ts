import fc from 'fast-check';
import { fromUnits } from '../../../runtime/codec/quantity';
import { bufferUnits } from './availability';

const rule = (fields) => ({ minUnits: 0, percent: 0, syncCover: 0, lastUnits: false, ...fields });
const usual = rule({ minUnits: fromUnits(5), percent: 5, syncCover: 2 });

test.each([
  ['the minimum', usual, 47, 0, 5],
  ['the percentage', usual, 201, 0, 11],
  ['the expected sales', usual, 47, 120, 6],
  ['nothing on the channel that sells the last units', { ...usual, lastUnits: true }, 201, 120, 0],
])('the buffer is %s', (_name, bufferRule, stock, salesPerHour, units) => {
  expect(bufferUnits(bufferRule, fromUnits(stock), salesPerHour, 90_000)).toBe(fromUnits(units));
});

test('a percentage rounds up as exact arithmetic does', () => {
  const exact = (stock, hundredths) => Number((BigInt(stock) * BigInt(hundredths) + 9999n) / 10_000n);
  const agrees = (stock, hundredths) =>
    expect(bufferUnits(rule({ percent: hundredths / 100 }), fromUnits(stock), 0, 0)).toBe(
      fromUnits(exact(stock, hundredths)),
    );
  const stock = fc.oneof(
    fc.nat(1e9),
    fc.nat(1000).map((thousands) => thousands * 1000),
  );
  fc.assert(
    fc.property(stock, fc.nat(10_000), (a, b) => void agrees(a, b)),
    { seed: 1, numRuns: 2000, examples: [[3000, 110]] },
  );
});
