import fc from 'fast-check';
import { RANKS } from './backlog';
import { beginPush, pushStates, taken, withAvailability, withinBudget } from './push-state';

const change = (version, available, causedAt = version * 1000) => ({
  sku: 'A',
  channel: 'web',
  delta: 0,
  version,
  available,
  causedAt,
});
const push = (row, day = 'mon') => taken(beginPush(row, day), row);
const showing = (available) => push(withAvailability(undefined, change(1, available)));
const rankOf = (row) => pushStates.spotOf(row)?.rank ?? null;

test('a change is ranked against what the channel shows, and not against the change before it', () => {
  const after = (...changes) =>
    rankOf(changes.reduce((row, units, i) => withAvailability(row, change(i + 2, units)), showing(10)));
  expect([after(), after(0), after(2, 9), after(50, 11)]).toEqual([null, RANKS.zero, RANKS.fall, RANKS.rise]);
});

test('a change that returns to the one last pushed is pushed again, because the channel deducts its own sales', () => {
  expect(rankOf(withAvailability(withAvailability(showing(5), change(2, 4)), change(3, 5)))).toBe(RANKS.rise);
});

test('reading old changes again after a crash leaves nothing to push', () => {
  const row = push(withAvailability(showing(5), change(3, 8)));
  expect(rankOf(withAvailability(withAvailability(row, change(2, 4)), change(3, 8)))).toBeNull();
});

test('after a push that may or may not have landed, a change below it is a fall', () => {
  const doubtful = beginPush(withAvailability(showing(2), change(2, 10)), 'mon');
  expect(rankOf(withAvailability(doubtful, change(3, 5)))).toBe(RANKS.fall);
});

test('staleness runs from the oldest change that no push has covered', () => {
  const sent = withAvailability(withAvailability(showing(9), change(2, 8)), change(3, 7));
  const during = withAvailability(withAvailability(beginPush(sent, 'mon'), change(4, 6)), change(5, 5));
  expect([sent.causedAt, during.causedAt, taken(during, sent).causedAt]).toEqual([2000, 2000, 4000]);
});

test('no run of changes overspends the budget or leaves a sold-out listing on sale', () => {
  const runs = fc.property(
    fc.integer({ min: 2, max: 6 }),
    fc.array(fc.nat(2), { maxLength: 30 }),
    (budget, changes) => {
      let row = showing(1);
      let pushes = 1;
      for (const [index, units] of changes.entries()) {
        row = withAvailability(row, change(index + 2, units));
        if (withinBudget(row, budget, 'mon')) [row, pushes] = [push(row), pushes + 1];
        if (units === 0) expect(row.shown).toBe(0);
      }
      expect(pushes).toBeLessThanOrEqual(budget);
      expect(withinBudget(row, budget, 'tue')).toBe(true);
    },
  );
  fc.assert(runs, { seed: 4 });
});
