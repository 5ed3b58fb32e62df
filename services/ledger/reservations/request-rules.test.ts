import fc from 'fast-check';
import { answerAfterWait, answerNow, coveredDoubts, MOVES, REQUEST_STATES } from './request-rules';

const NOTHING = { free: 0, ahead: 0, counted: true, doubt: 0, tentative: 0, behindOlderGroup: false, timedOut: false };

test.each([
  ['parked', 3, false, { free: 3 }, 'reserved'],
  ['parked', 0, false, { free: -2 }, 'reserved'],
  ['parked', 4, false, { free: 3 }, null],
  ['parked', 4, true, { free: 3 }, 'backordered'],
  ['parked', 4, true, { counted: false }, 'unmatched'],
  ['parked', 4, false, { free: 3, ahead: 1 }, 'backordered'],
  ['parked', 4, false, { free: -1, ahead: 4 }, null],
  ['short', 1, false, { free: 9 }, null],
  ['short', 1, true, { free: 9 }, 'reserved'],
  ['doubted', 1, true, { free: 9 }, null],
  ['granted', 1, true, { free: 9 }, null],
] as const)('a %s request for %d, firm: %s, with %j is answered %s at once', (state, units, firm, cover, answer) => {
  expect(answerNow(state, units, firm, { ...NOTHING, ...cover })).toBe(answer);
});

test.each([
  [{ free: 3 }, 'reserved'],
  [{ free: 2 }, 'short'],
  [{ free: 2, ahead: 1 }, 'backordered'],
  [{ free: 2, counted: false }, 'unmatched'],
  [{ free: 2, doubt: 1 }, 'doubted'],
  [{ free: 1, doubt: 1 }, 'short'],
  [{ free: 2, timedOut: true }, 'doubted'],
  [{ free: 2, tentative: 1 }, null],
  [{ free: 2, tentative: 1, doubt: 1 }, null],
  [{ free: 1, tentative: 1, doubt: 1 }, null],
  [{ free: 1, tentative: 1 }, 'short'],
  [{ free: 2, tentative: 1, behindOlderGroup: true }, 'giveWay'],
  [{ free: 1, tentative: 1, behindOlderGroup: true }, 'short'],
  [{ free: 2, tentative: 1, timedOut: true }, 'doubted'],
])('after its wait, a request for 3 with %j is answered %s', (prospects, answer) => {
  expect(answerAfterWait(3, { ...NOTHING, ...prospects })).toBe(answer);
});

test('every answer is a move of the table, and none is short that anything could cover', () => {
  const [units, flag] = [fc.nat(4), fc.boolean()];
  const free = fc.integer({ min: -3, max: 4 });
  const prospects = fc.record({
    free,
    ahead: fc.nat(2),
    doubt: units,
    tentative: units,
    counted: flag,
    behindOlderGroup: flag,
    timedOut: flag,
  });
  const property = fc.property(
    fc.constantFrom(...REQUEST_STATES),
    units,
    flag,
    prospects,
    (state, wanted, firm, known) => {
      const [now, later] = [answerNow(state, wanted, firm, known), answerAfterWait(wanted, known)];
      if (now) expect(MOVES[state]).toHaveProperty(now);
      if (later) expect(MOVES.parked).toHaveProperty(later);
      if (later === 'short') expect(wanted).toBeGreaterThan(known.free + known.ahead + known.doubt + known.tentative);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('stock covers doubted requests oldest first, and passes over one that it cannot cover', () => {
  const [a, b, c] = [{ units: 2 }, { units: 5 }, { units: 1 }];
  expect([-8, -6, -5, 0].map((free) => coveredDoubts([a, b, c], free))).toEqual([[], [a], [a, c], [a, b, c]]);
});
