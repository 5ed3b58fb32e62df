import { zeroesTooMuch } from './brake';

test.each([
  [0, 0, false],
  [1, 1, true],
  [20, 21, false],
  [21, 70, false],
  [21, 69, true],
  [300, 1000, false],
  [301, 1000, true],
])('zeroing %i of %i stocked positions needs a person: %s', (omitted, stocked, held) => {
  expect(zeroesTooMuch(omitted, stocked, { positions: 20, percent: 30 })).toBe(held);
});
