import fc from 'fast-check';
import { RANKS } from './backlog';
import { beginPush, listings, taken, withFigure, withinBudget } from './listing';

const figure = (version, available, causedAt = version * 1000) => ({
  sku: 'A',
  channel: 'web',
  delta: 0,
  version,
  available,
  causedAt,
});
const push = (row, day = 'mon') => taken(beginPush(row, day), row);
const showing = (available) => push(withFigure(undefined, figure(1, available)));
const rankOf = (row) => listings.spotOf(row)?.rank ?? null;

test('a figure is ranked against what the channel shows, and not against the figure before it', () => {
  const after = (...figures) =>
    rankOf(figures.reduce((row, units, i) => withFigure(row, figure(i + 2, units)), showing(10)));
  expect([after(), after(0), after(2, 9), after(50, 11)]).toEqual([null, RANKS.zero, RANKS.fall, RANKS.rise]);
});

test('a figure that returns to the one last pushed is pushed again, because the channel deducts its own sales', () => {
  expect(rankOf(withFigure(withFigure(showing(5), figure(2, 4)), figure(3, 5)))).toBe(RANKS.rise);
});

test('reading old figures again after a crash leaves nothing to push', () => {
  const row = push(withFigure(showing(5), figure(3, 8)));
  expect(rankOf(withFigure(withFigure(row, figure(2, 4)), figure(3, 8)))).toBeNull();
});

test('after a push that may or may not have landed, a figure below it is a fall', () => {
  const doubtful = beginPush(withFigure(showing(2), figure(2, 10)), 'mon');
  expect(rankOf(withFigure(doubtful, figure(3, 5)))).toBe(RANKS.fall);
});

test('staleness runs from the oldest change that no push has covered', () => {
  const sent = withFigure(withFigure(showing(9), figure(2, 8)), figure(3, 7));
  const during = withFigure(withFigure(beginPush(sent, 'mon'), figure(4, 6)), figure(5, 5));
  expect([sent.causedAt, during.causedAt, taken(during, sent).causedAt]).toEqual([2000, 2000, 4000]);
});

test('no run of figures overspends the budget or leaves a sold-out listing on sale', () => {
  const runs = fc.property(
    fc.integer({ min: 2, max: 6 }),
    fc.array(fc.nat(2), { maxLength: 30 }),
    (budget, figures) => {
      let row = showing(1);
      let pushes = 1;
      for (const [index, units] of figures.entries()) {
        row = withFigure(row, figure(index + 2, units));
        if (withinBudget(row, budget, 'mon')) [row, pushes] = [push(row), pushes + 1];
        if (units === 0) expect(row.shown).toBe(0);
      }
      expect(pushes).toBeLessThanOrEqual(budget);
      expect(withinBudget(row, budget, 'tue')).toBe(true);
    },
  );
  fc.assert(runs, { seed: 4 });
});
